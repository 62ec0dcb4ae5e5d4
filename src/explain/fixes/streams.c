// streams: work that takes turns in one stream is spread over several. A live trace shows which
// buffers each kernel is given. Without that, this is a guess that only the author can confirm.
#include <string.h>

#include "base/alloc.h"
#include "explain/fixes/fix.h"

enum { LANES = DEFAULT_CONNECTIONS, BUFFER_BITS = 64 };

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

// It leaves much of the GPU idle, for longer than a launch takes.
static bool is_narrow(const Edit *edit, const Op *op) {
    return is_narrow_kernel(edit, op) && !op_is_in_graph(op) && !op->unseen &&
           !op_communicates(&edit->plan, op) && op->recorded.duration > SLOW_CALL_US &&
           is_made_directly(edit->trace, op->origin);
}

static void depend_on(Plan *plan, int op, int earlier) {
    if (earlier != NONE)
        plan_add_dependency(plan, op, earlier);
}

// One stream, and the lanes that its runs of work are spread over.
typedef struct {
    int lanes;                        // the first of them, or NONE before there are any
    int next;                         // for a guess, the run's next kernel; or NONE
    int count;                        // of the lanes that the run has opened
    int before[LANES], latest[LANES]; // what the run waits for, and what follows it must; or NONE
    int users[BUFFER_BITS];           // the run's latest work with each buffer, or NONE
} Spread;

static Spread *new_spreads(int count) {
    Spread *spreads = memset(NEW(Spread, count), 0xFF, (size_t)count * sizeof(Spread));
    for (int i = 0; i < count; i++)
        spreads[i].count = 0;
    return spreads;
}

static void begin_run(Spread *spread) {
    memcpy(spread->before, spread->latest, sizeof spread->before);
    memset(spread->users, 0xFF, sizeof spread->users);
    spread->count = 0;
}

// Work goes into the lane of the latest work that it shares a buffer with, and waits for all such.
static void take_lane(Plan *plan, int index, Spread *spread) {
    Op *op = &plan->ops[index];
    for (int lane = 0; spread->lanes == NONE && lane < LANES; lane++)
        add_stream_beside(plan, op->stream);
    spread->lanes = spread->lanes != NONE ? spread->lanes : plan->stream_count - LANES;
    int latest = NONE;
    for (uint64_t bits = op->buffers; bits; bits &= bits - 1) {
        int *user = &spread->users[__builtin_ctzll(bits)];
        depend_on(plan, index, *user == latest ? NONE : *user);
        latest = *user > latest ? *user : latest;
        *user = index;
    }
    for (int lane = 0; latest == NONE && spread->count < LANES && lane < LANES; lane++)
        depend_on(plan, index, spread->before[lane]);
    op->stream =
        latest == NONE ? spread->lanes + spread->count++ % LANES : plan->ops[latest].stream;
    spread->latest[op->stream - spread->lanes] = index;
}

static void rejoin(Plan *plan, int index, Spread *spread) {
    for (int lane = 0; spread->count > 0 && lane < LANES; lane++)
        depend_on(plan, index, spread->latest[lane]);
    if (!op_is_queued(&plan->ops[index]))
        return;
    for (int lane = 0; lane < LANES; lane++)
        spread->latest[lane] = lane == 0 ? index : NONE;
    spread->count = 0;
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
    Spread *spreads = new_spreads(plan->stream_count);
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        Spread *spread = &spreads[op->stream];
        bool goes_on = spread->next == i;
        if (goes_on || (!op->buffers && is_narrow(edit, op) &&
                        only_stream[plan->tasks[op->task].name] == op->stream &&
                        is_the_same_again(edit, i, op_after(edit, i)))) {
            if (!goes_on)
                begin_run(spread);
            spread->next = is_the_same_again(edit, i, op_after(edit, i)) ? op_after(edit, i) : NONE;
            take_lane(plan, i, spread);
            blame(edit, i);
        } else if (op_is_queued(op) || op->action == DO_SYNC) {
            rejoin(plan, i, spread);
        }
    }
    free(only_stream);
    free(spreads);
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
    Spread *spreads = new_spreads(plan->stream_count);
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        Spread *spread = &spreads[op->stream];
        if (!crowded[op->stream] || !(op_is_queued(op) || op->action == DO_SYNC))
            continue;
        if (!op->buffers || op_is_in_graph(op) || op_blocks(plan, op) ||
            op_communicates(plan, op)) {
            rejoin(plan, i, spread);
            continue;
        }
        if (spread->count == 0)
            begin_run(spread);
        take_lane(plan, i, spread);
        if (is_narrow(edit, op))
            blame(edit, i);
    }
    free(crowded);
    free(spreads);
    require_repeats(edit);
    SET_TEXT(edit->evidence,
             "%d launches that leave most of the GPU idle take turns in one stream, though their "
             "arguments point into separate buffers",
             edit->count);
}

// Whether the first launches of this kernel were mostly given addresses that none before had.
static bool moves_along_buffers(const Edit *edit, int first) {
    enum { MOST_COMPARED = 32 };
    const Op *ops = edit->plan.ops;
    Ids addresses = {0};
    int count = 0;
    for (int i = first; i != NONE && count < MOST_COMPARED; i = edit->next[i])
        if (ops[i].task == ops[first].task) {
            ids_add(&addresses, edit->trace->origins[ops[i].origin].digest.pointers);
            count++;
        }
    bool does = addresses.count > MOST_COMPARED / 2; // a warm-up may have had some before
    ids_free(&addresses);
    return does;
}

// Each launch of such a kernel is guessed to begin a piece of work with a slice of its own. A
// framework gives each result new addresses, so there they show nothing.
static void spread_slices(Edit *edit) {
    Plan *plan = &edit->plan;
    if (edit->trace->framework != PLAIN_CUDA)
        return;
    int first = 0;
    while (first < plan->op_count &&
           !(plan->ops[first].buffers && is_narrow(edit, &plan->ops[first])))
        first++;
    if (first == plan->op_count || !moves_along_buffers(edit, first))
        return;
    Op leader = plan->ops[first];
    for (int i = first, slices = 0; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        slices += op->task == leader.task;
        if (op->stream == leader.stream && op->buffers)
            op->buffers = UINT64_C(1) << slices % LANES;
    }
    spread_by_buffers(edit);
    SET_TEXT(edit->evidence,
             "%d launches that leave most of the GPU idle take turns in one stream, and each is "
             "given other addresses than those before it",
             edit->count);
}

// The latest of each, or NONE.
typedef struct {
    int kernel, copy;
    int kernel_a_chunk_ago;        // with two buffers, an upload need wait only for this
    int download, download_before; // and a kernel only for the second of these
    int beside;                    // the stream that takes its copies
} Chunks;

// A program with several has laid out its streams for reasons that no recording shows.
static int only_stream_of_kernels(const Plan *plan) {
    int stream = NONE;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        stream = op->action == DO_KERNEL ? one_or_several(stream, op->stream) : stream;
    return stream;
}

static void move_copy(Edit *edit, int index, Chunks *chunks) {
    Plan *plan = &edit->plan;
    Op *op = &plan->ops[index];
    blame(edit, index);
    chunks->beside = chunks->beside == NONE ? add_stream_beside(plan, op->stream) : chunks->beside;
    op->stream = chunks->beside;
    bool opens_a_chunk = chunks->copy <= chunks->kernel;
    if (op->action == DO_D2H) {
        depend_on(plan, index, chunks->kernel);
        chunks->download_before = opens_a_chunk ? chunks->download : chunks->download_before;
        chunks->download = index;
    } else if (opens_a_chunk) {
        depend_on(plan, index, chunks->kernel_a_chunk_ago);
        chunks->kernel_a_chunk_ago = chunks->kernel;
    }
    chunks->copy = index;
}

// What tells the host or another stream that a download has ended moves with it.
static void follow_copies(Plan *plan, int index, Chunks *chunks) {
    Op *op = &plan->ops[index];
    bool is_after_copy = chunks->copy > chunks->kernel;
    bool is_after_download = is_after_copy && chunks->copy == chunks->download;
    if (is_after_download && (op->action == DO_RECORD || op->action == DO_EVENT))
        op->stream = chunks->beside;
    else if (is_after_download && action_is_work(op->action) && !op_blocks(plan, op))
        depend_on(plan, index, chunks->download_before);
    else if (op->action == DO_SYNC || op_blocks(plan, op) || (op_is_queued(op) && is_after_copy))
        depend_on(plan, index, chunks->copy);
    chunks->kernel = action_is_work(op->action) ? index : chunks->kernel;
}

// The kernels keep their order, so only the copies need be free of each other.
static void spread_copies(Edit *edit, Action direction) {
    Plan *plan = &edit->plan;
    int stream = only_stream_of_kernels(plan);
    Chunks chunks = {NONE, NONE, NONE, NONE, NONE, NONE};
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        if (op->stream != stream)
            continue;
        if (op->action == direction && !op_is_in_graph(op) && !op_blocks(plan, op) &&
            work_of(plan, op)->bytes > LARGEST_INLINE_UPLOAD && is_selected(edit, i))
            move_copy(edit, i, &chunks);
        else if (op_is_queued(op) || op->action == DO_SYNC)
            follow_copies(plan, i, &chunks);
    }
    require_repeats(edit);
    SET_TEXT(edit->evidence, "%d pinned %s take turns with the kernels in their stream",
             edit->count, direction == DO_H2D ? "uploads" : "downloads");
}

static void spread_uploads(Edit *edit) {
    spread_copies(edit, DO_H2D);
}

static void spread_downloads(Edit *edit) {
    spread_copies(edit, DO_D2H);
}

// By stream: the one thread that gives it narrow kernels. A thread that others keep waking, like
// the one that runs a backward pass, continues their work and does not count.
static int *users_of_streams(const Edit *edit) {
    const Plan *plan = &edit->plan;
    int *users = list_of_none(plan->stream_count);
    int *wakings = NEW(int, plan->thread_count);
    int too_many = edit->trace->framework == PLAIN_CUDA ? FEWEST_REPEATS : 1;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        wakings[op->thread] += op->woken_by != NONE;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (is_narrow(edit, op) && wakings[op->thread] < too_many)
            users[op->stream] = one_or_several(users[op->stream], op->thread);
    free(wakings);
    return users;
}

// Threads that each feed the same stream wait for each other's work there.
static void spread_threads(Edit *edit) {
    Plan *plan = &edit->plan;
    int streams = plan->stream_count;
    int *users = users_of_streams(edit);
    int *own = list_of_none(plan->thread_count); // the stream that takes its part of a shared one
    for (int i = 0; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        bool waits =
            op->action == DO_SYNC || (op->action == DO_DEVICE_SYNC && own[op->thread] != NONE);
        if (users[op->stream] != SEVERAL || !(op_is_queued(op) || waits) || op->node)
            continue;
        if (own[op->thread] == NONE)
            own[op->thread] = add_stream_beside(plan, op->stream);
        op->stream = own[op->thread];
        if (waits)
            op->action = DO_SYNC;
        else if (op->action == DO_KERNEL)
            blame(edit, i);
    }
    SET_TEXT(edit->evidence, "%d threads put their work in the same stream, where it takes turns",
             plan->stream_count - streams);
    free(users);
    free(own);
    require_repeats(edit);
}

const Fix streams_fix = {
    .name = "streams",
    .forms = {
        {.name = "thread-streams",
         .change = spread_threads,
         .limit = LIMIT_SERIAL,
         .trust = TRUST_ASKED,
         .title = "Give each thread a stream",
         .condition = "the threads do not need each other's results",
         .check = "Look for a buffer that two of them use."},
        {.name = "streams",
         .change = spread_slices,
         .limit = LIMIT_SERIAL,
         .trust = TRUST_GUESS,
         .title = "Spread the kernels over 8 streams",
         .condition = "each pass works on its own part of the buffers",
         .check = "Look at whether a launch reads the part that the pass before wrote."},
        {.name = "streams",
         .change = spread_by_buffers,
         .limit = LIMIT_SERIAL,
         .trust = TRUST_ASKED,
         .title = "Spread the kernels over 8 streams",
         .condition = "the kernels share no memory by other ways than their arguments",
         .check =
             "Look for a __device__ variable, or a pointer that they read from device memory."},
        {.name = "streams",
         .change = spread_like_kernels,
         .limit = LIMIT_SERIAL,
         .trust = TRUST_GUESS,
         .title = "Spread the kernels over 8 streams",
         .condition = "those launches do not need each other's results",
         .check = "Look at whether each reads what the one before wrote. streamlab trace shows "
                  "their buffers."},
        {.name = "download-stream",
         .change = spread_downloads,
         .is_at_the_call = true,
         .limit = LIMIT_SERIAL,
         .trust = TRUST_ASKED,
         .title = "Give the downloads their own stream",
         .condition = "the kernels that follow a download can write to a second buffer",
         .check = "Look at whether they overwrite what is being downloaded."},
        {.name = "upload-stream",
         .change = spread_uploads,
         .is_at_the_call = true,
         .limit = LIMIT_SERIAL,
         .trust = TRUST_GUESS,
         .title = "Give the uploads their own stream",
         .condition = "no upload needs the results of the kernels before it",
         .check = "Look at where the uploaded data comes from."},
    }};
