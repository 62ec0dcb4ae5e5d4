// streams: work that takes turns in one stream is spread over several. A live trace shows which
// buffers each kernel is given. Without that, this is a guess that only the author can confirm.
#include <string.h>

#include "base/alloc.h"
#include "config/launch.h"
#include "fixes/fix.h"

#define ADVICE \
    "Give each independent piece of work a stream from cudaStreamCreate, and launch into it."
enum { LANES = DEFAULT_CONNECTIONS, SEVERAL = -2, BUFFER_BITS = 64 };

static void cure(Doctor *doctor) {
    if (!suffers_from(doctor, LIMIT_SERIAL))
        return;
    Point cured = without_default_stream(doctor->sick);
    cured.launch = launch_of(&cured)->one_stream ? LAUNCH_STREAMS : cured.launch;
    offer(doctor, cured, ADVICE);
}

static int one_or_several(int so_far, int stream) {
    return so_far == NONE || so_far == stream ? stream : SEVERAL;
}

// By kernel's name: the one stream that it runs in. A kernel that already has several has as many
// as its author found work for.
static int *streams_of_kernels(const Plan *plan) {
    int *streams = list_of_none(plan->names->count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (op->action == DO_KERNEL) {
            int *stream = &streams[plan->tasks[op->task].name];
            *stream = one_or_several(*stream, op->stream);
        }
    return streams;
}

// It leaves at least half of the SMs idle, for longer than a launch takes.
static bool is_narrow(const Edit *edit, const Op *op) {
    return op->action == DO_KERNEL && !op_is_in_graph(op) && !op->unseen &&
           !op_communicates(&edit->plan, op) && op->recorded.duration > SLOW_CALL_US &&
           work_of(&edit->plan, op)->grid <= edit->profile->device.sms / 2;
}

static void depend_on(Plan *plan, int op, int earlier) {
    if (earlier != NONE)
        plan_add_dependency(plan, op, earlier);
}

// One stream, and the lanes that its runs of work are spread over.
typedef struct {
    int lanes; // the first of them, or NONE before there are any
    int next;  // the run's next kernel for a guess, and otherwise its latest narrow one; or NONE
    int count; // of the lanes that the run has opened
    int before[LANES], latest[LANES]; // what the run waits for, and what follows it must; or NONE
    int users[BUFFER_BITS];           // the run's latest work with each buffer, or NONE
} Home;

static Home *new_homes(int count) {
    Home *homes = memset(NEW(Home, count), 0xFF, (size_t)count * sizeof(Home));
    for (int i = 0; i < count; i++)
        homes[i].count = 0;
    return homes;
}

static void begin_run(Home *home) {
    memcpy(home->before, home->latest, sizeof home->before);
    memset(home->users, 0xFF, sizeof home->users);
    home->count = 0;
}

// Work goes into the lane of the latest work that it shares a buffer with, and waits for all such.
static void take_lane(Plan *plan, int index, Home *home) {
    Op *op = &plan->ops[index];
    for (int lane = 0; home->lanes == NONE && lane < LANES; lane++)
        add_stream_beside(plan, op->stream);
    home->lanes = home->lanes != NONE ? home->lanes : plan->stream_count - LANES;
    int latest = NONE;
    for (uint64_t bits = op->buffers; bits; bits &= bits - 1) {
        int *user = &home->users[__builtin_ctzll(bits)];
        depend_on(plan, index, *user == latest ? NONE : *user);
        latest = *user > latest ? *user : latest;
        *user = index;
    }
    for (int lane = 0; latest == NONE && home->count < LANES && lane < LANES; lane++)
        depend_on(plan, index, home->before[lane]);
    op->stream = latest == NONE ? home->lanes + home->count++ % LANES : plan->ops[latest].stream;
    home->latest[op->stream - home->lanes] = index;
}

static void rejoin(Plan *plan, int index, Home *home) {
    for (int lane = 0; home->count > 0 && lane < LANES; lane++)
        depend_on(plan, index, home->latest[lane]);
    if (!op_is_queued(&plan->ops[index]))
        return;
    for (int lane = 0; lane < LANES; lane++)
        home->latest[lane] = lane == 0 ? index : NONE;
    home->count = 0;
}

static bool is_the_same_again(const Edit *edit, int op, int next) {
    const Op *ops = edit->plan.ops;
    return next != NONE && ops[next].task == ops[op].task && ops[next].stream == ops[op].stream &&
           !ops[next].buffers;
}

// Launches of one narrow kernel in a row are guessed to be independent.
static void spread_like_kernels(Edit *edit) {
    Plan *plan = &edit->plan;
    int *only_stream = streams_of_kernels(plan);
    Home *homes = new_homes(plan->stream_count);
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        Home *home = &homes[op->stream];
        bool goes_on = home->next == i;
        if (goes_on || (!op->buffers && is_narrow(edit, op) &&
                        only_stream[plan->tasks[op->task].name] == op->stream &&
                        is_the_same_again(edit, i, op_after(edit, i)))) {
            if (!goes_on)
                begin_run(home);
            home->next = is_the_same_again(edit, i, op_after(edit, i)) ? op_after(edit, i) : NONE;
            take_lane(plan, i, home);
            blame(edit, i);
        } else if (op_is_queued(op) || op->action == DO_SYNC) {
            rejoin(plan, i, home);
        }
    }
    free(only_stream);
    free(homes);
    edit->is_a_guess = true;
    require_repeats(edit);
    SET_TEXT(edit->evidence,
             "%d launches of a kernel that leaves most of the GPU idle take turns in one stream",
             edit->count);
}

// By stream: whether it has narrow kernels with known buffers, which no other stream runs.
static bool *find_crowded_streams(const Edit *edit) {
    const Plan *plan = &edit->plan;
    int *only_stream = streams_of_kernels(plan);
    bool *crowded = NEW(bool, plan->stream_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        crowded[op->stream] |= op->buffers && is_narrow(edit, op) &&
                               only_stream[plan->tasks[op->task].name] == op->stream;
    free(only_stream);
    return crowded;
}

static void spread_by_buffers(Edit *edit) {
    Plan *plan = &edit->plan;
    bool *crowded = find_crowded_streams(edit);
    Home *homes = new_homes(plan->stream_count);
    int apart = 0; // narrow kernels that left the lane of the one before
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        Home *home = &homes[op->stream];
        if (!crowded[op->stream] || !(op_is_queued(op) || op->action == DO_SYNC))
            continue;
        if (!op->buffers || op_is_in_graph(op) || op_blocks(plan, op) ||
            op_communicates(plan, op)) {
            rejoin(plan, i, home);
            continue;
        }
        if (home->count == 0) {
            begin_run(home);
            home->next = NONE;
        }
        take_lane(plan, i, home);
        if (!is_narrow(edit, op))
            continue;
        apart += home->next != NONE && plan->ops[home->next].stream != op->stream;
        home->next = i;
        blame(edit, i);
    }
    free(crowded);
    free(homes);
    edit->count = apart < FEWEST_REPEATS ? 0 : edit->count;
    SET_TEXT(edit->evidence,
             "%d launches that leave most of the GPU idle take turns in one stream, though their "
             "arguments point into separate buffers",
             edit->count);
}

static int only_stream_with_work(const Plan *plan) {
    int stream = NONE;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        stream = action_is_work(op->action) ? one_or_several(stream, op->stream) : stream;
    return stream;
}

static bool is_chunk_copy(const Plan *plan, const Op *op) {
    return action_is_copy(op->action) && !op_is_in_graph(op) && !op_blocks(plan, op) &&
           work_of(plan, op)->bytes > LARGEST_INLINE_UPLOAD;
}

// The latest of each, or NONE.
typedef struct {
    int kernel, upload, download;
    int kernel_a_chunk_ago; // with two buffers, an upload need wait only for this
    int uploads, downloads; // their streams
} Chunks;

static void move_copy(Edit *edit, int index, Chunks *chunks) {
    Op *op = &edit->plan.ops[index];
    blame(edit, index);
    if (op->action == DO_D2H) {
        op->stream = chunks->downloads;
        depend_on(&edit->plan, index, chunks->kernel);
        depend_on(&edit->plan, index, chunks->upload);
        chunks->download = index;
        return;
    }
    op->stream = chunks->uploads;
    if (chunks->upload <= chunks->kernel) {
        depend_on(&edit->plan, index, chunks->kernel_a_chunk_ago);
        chunks->kernel_a_chunk_ago = chunks->kernel;
    }
    chunks->upload = index;
}

// The kernels keep their order, so only the copies need be free of each other.
static void spread_copies(Edit *edit) {
    Plan *plan = &edit->plan;
    int stream = only_stream_with_work(plan);
    if (stream < 0)
        return;
    Chunks chunks = {NONE, NONE, NONE, NONE, .uploads = add_stream_beside(plan, stream)};
    chunks.downloads = add_stream_beside(plan, stream);
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        if (is_chunk_copy(plan, op)) {
            move_copy(edit, i, &chunks);
            continue;
        }
        bool tells_the_host =
            op_blocks(plan, op) || (op_is_queued(op) && !action_is_work(op->action));
        if (tells_the_host || (op_is_queued(op) && chunks.upload > chunks.kernel))
            depend_on(plan, i, chunks.upload);
        if (tells_the_host)
            depend_on(plan, i, chunks.download);
        chunks.kernel = action_is_work(op->action) ? i : chunks.kernel;
    }
    edit->is_a_guess = true;
    require_repeats(edit);
    SET_TEXT(edit->evidence, "%d pinned copies take turns with the kernels in one stream",
             edit->count);
}

#define SPREAD_ADVICE                                                                          \
    ADVICE " With cudaStreamWaitEvent, make those streams wait for the work that makes their " \
           "input, and whatever uses their results wait for them."
#define FRAMEWORK_ADVICE                                                                           \
    {                                                                                              \
        [PYTORCH] = "Give each independent piece of work a torch.cuda.Stream, and run it under "   \
                    "torch.cuda.stream(s). First make every s wait_stream() for the current "      \
                    "stream. Once all the pieces are issued, make the current stream "             \
                    "wait_stream() for each s." PYTORCH_ACROSS_STREAMS,                            \
        [CUPY] = "Give each independent piece of work a cupy.cuda.Stream(non_blocking=True), and " \
                 "run it within that stream. With wait_event(), make it wait for its input, and "  \
                 "whatever uses its results wait for it." CUPY_ACROSS_STREAMS,                     \
        [JAX] = ""                                                                                 \
    }

const Fix streams_fix = {
    cure,
    .forms = {{spread_by_buffers, LIMIT_SERIAL, DETAIL_NONE, "Spread the kernels over 8 streams",
               SPREAD_ADVICE,
               "They share no memory by other ways, such as a __device__ variable or a table of "
               "pointers.",
               FRAMEWORK_ADVICE},
              {spread_like_kernels, LIMIT_SERIAL, DETAIL_NONE, "Spread the kernels over 8 streams",
               SPREAD_ADVICE,
               "Those launches do not need each other's results, which this recording cannot show.",
               FRAMEWORK_ADVICE},
              {spread_copies,
               LIMIT_SERIAL,
               DETAIL_NONE,
               "Give the copies their own streams",
               "Upload the next chunk and download the last in streams of their own, into second "
               "buffers, and order them with cudaStreamWaitEvent. Create them with "
               "cudaStreamNonBlocking, and wait for a download's stream before the host reads it.",
               "No upload needs the results of the chunk before it, which a recording cannot show.",
               {[PYTORCH] =
                    "Copy the next batch in a second torch.cuda.Stream while this one is computed. "
                    "The computing stream must wait_stream() for it before it uses an upload, and "
                    "it must wait_stream() for the computing stream before a download. Synchronize "
                    "it before the host reads a download." PYTORCH_ACROSS_STREAMS,
                [CUPY] =
                    "Copy the next chunk in a second cupy.cuda.Stream(non_blocking=True), into a "
                    "second array. With wait_event(), make the kernels wait for their upload, and "
                    "each copy for the kernels that last used its array. Synchronize that stream "
                    "before the host reads a download." CUPY_ACROSS_STREAMS,
                [JAX] = ""}}},

};
