// streams: work that takes turns in one stream is spread over several. A live trace shows which
// buffers each kernel is given. Without that, this is a guess that only the author can confirm.
#include <string.h>

#include "base/alloc.h"
#include "explain/fixes/fixes.h"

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
void spread_like_kernels(Edit *edit) {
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

void spread_by_buffers(Edit *edit) {
    Plan *plan = &edit->plan;
    bool *crowded = find_crowded_streams(edit);
    Spread *spreads = new_spreads(plan->stream_count);
    int apart = 0; // narrow kernels that left the lane of the one before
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
        if (spread->count == 0) {
            begin_run(spread);
            spread->next = NONE;
        }
        take_lane(plan, i, spread);
        if (!is_narrow(edit, op))
            continue;
        apart += spread->next != NONE && plan->ops[spread->next].stream != op->stream;
        spread->next = i;
        blame(edit, i);
    }
    free(crowded);
    free(spreads);
    edit->count = apart < FEWEST_REPEATS ? 0 : edit->count;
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
void spread_slices(Edit *edit) {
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
void spread_copies(Edit *edit) {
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
    require_repeats(edit);
    SET_TEXT(edit->evidence, "%d pinned copies take turns with the kernels in one stream",
             edit->count);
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
void spread_threads(Edit *edit) {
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
