// reorder: the same work is issued in another order, or stops waiting for what it does not need.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

#define STREAMS_ARE_APART "the streams' work is independent"
#define LOOK_FOR_SHARING "Look for a buffer that two of them use, on the device or on the host."

// A batch is one thread's calls in a row, among which only each stream's own order matters.
typedef struct {
    int first, end;
    int64_t *ranks;  // by operation; the batch is issued in this order
    int64_t *counts; // by stream, for a Ranking to use; all 0 at first
} Batch;

// Gives a rank to each queued operation, or returns false to leave the batch as it is.
typedef bool Ranking(const Edit *edit, Batch batch);

static bool is_free_to_move(const Plan *plan, const Op *op) {
    if (follows_cpu_work(op) || op->woken_by != NONE || op->dependencies != NONE || op->node ||
        op_blocks(plan, op))
        return false;
    return !op_is_queued(op) ||
           (stream_of(plan, op)->kind != STREAM_DEFAULT &&
            (action_is_work(op->action) || op->action == DO_EVENT || op->action == DO_RECORD));
}

static int compare_ranks(const void *left, const void *right, void *context) {
    const int64_t *ranks = context;
    int a = *(const int *)left;
    int b = *(const int *)right;
    return ranks[a] != ranks[b] ? (ranks[a] > ranks[b] ? 1 : -1) : a - b;
}

// A call that queues nothing moves with the work after it.
static void sort_batch(Edit *edit, Batch batch, int *order) {
    int64_t rank = INT64_MAX;
    for (int i = batch.end - 1; i >= batch.first; i--)
        rank = batch.ranks[i] = op_is_queued(&edit->plan.ops[i]) ? batch.ranks[i] : rank;
    qsort_r(order + batch.first, (size_t)(batch.end - batch.first), sizeof *order, compare_ranks,
            batch.ranks);
    for (int i = batch.first; i < batch.end; i++)
        if (order[i] != i && action_is_work(edit->plan.ops[i].action))
            blame(edit, i);
}

static void sort_batches(Edit *edit, Ranking *ranking) {
    const Plan *plan = &edit->plan;
    int *order = NEW(int, plan->op_count);
    Batch batch = {.ranks = NEW(int64_t, plan->op_count),
                   .counts = NEW(int64_t, plan->stream_count)};
    for (int i = 0; i < plan->op_count; i++)
        order[i] = i;
    for (; batch.first < plan->op_count; batch.first = batch.end + (batch.end == batch.first)) {
        for (batch.end = batch.first;
             batch.end < plan->op_count &&
             plan->ops[batch.end].thread == plan->ops[batch.first].thread &&
             is_free_to_move(plan, &plan->ops[batch.end]);)
            batch.end++;
        if (ranking(edit, batch))
            sort_batch(edit, batch, order);
        for (int i = batch.first; i < batch.end; i++)
            batch.counts[plan->ops[i].stream] = 0;
    }
    if (edit->count > 0)
        plan_rearrange(&edit->plan, order, plan->op_count);
    free(order);
    free(batch.ranks);
    free(batch.counts);
}

// Gives the number of streams.
static int rank_by_depth(const Plan *plan, Batch batch) {
    int streams = 0;
    for (int i = batch.first; i < batch.end; i++)
        if (op_is_queued(&plan->ops[i])) {
            batch.ranks[i] = batch.counts[plan->ops[i].stream]++;
            streams += batch.ranks[i] == 0;
        }
    return streams;
}

// The order matters only once streams share a hardware queue.
static bool rank_shared_queues(const Edit *edit, Batch batch) {
    return rank_by_depth(&edit->plan, batch) > edit->plan.startup.connections;
}

// Or once a stream's queue is full, and holds the host.
static bool rank_full_queues(const Edit *edit, Batch batch) {
    bool is_full = false;
    int streams = rank_by_depth(&edit->plan, batch);
    for (int i = batch.first; i < batch.end; i++)
        is_full |= op_is_queued(&edit->plan.ops[i]) &&
                   (double)batch.ranks[i] >= edit->profile->queue.depth;
    return is_full && streams > 1;
}

static void fill_queues_in_turn(Edit *edit) {
    sort_batches(edit, rank_full_queues);
    SET_TEXT(edit->evidence,
             "a stream's queue holds about %.0f launches, and once it is full the host cannot go "
             "on to the other streams",
             edit->profile->queue.depth);
}

static void issue_breadth_first(Edit *edit) {
    sort_batches(edit, rank_shared_queues);
    SET_TEXT(edit->evidence,
             "streams share %d hardware queue%s, and work that must wait for its own stream "
             "holds up the others' behind it",
             (int)edit->plan.startup.connections, plural(edit->plan.startup.connections));
}

// Streams go in the order of the size of their first upload.
static bool rank_by_upload(const Edit *edit, Batch batch) {
    const Plan *plan = &edit->plan;
    int64_t largest = 0;
    bool is_held_up = false;
    for (int i = batch.first; i < batch.end; i++) {
        const Op *op = &plan->ops[i];
        int64_t *size = &batch.counts[op->stream];
        if (op_is_queued(op) && *size == 0) {
            *size = 1 + (op->action == DO_H2D ? work_of(plan, op)->bytes : 0);
            is_held_up |= op->action == DO_H2D && *size <= largest / MUCH_LARGER;
            largest = *size > largest ? *size : largest;
        }
        batch.ranks[i] = *size;
    }
    return is_held_up;
}

static void issue_small_copies_first(Edit *edit) {
    sort_batches(edit, rank_by_upload);
    SET_TEXT(edit->evidence,
             "small uploads wait for the copy engine behind another stream's large one");
}

// By stream.
typedef struct {
    int recorded; // the event that follows its latest kernel, or NONE
    int before;   // and the one that followed the kernel before that
} Events;

static bool guards_an_upload(const Edit *edit, int wait) {
    int next = op_after(edit, wait);
    const Op *ops = edit->plan.ops;
    return ops[wait].action == DO_WAIT && ops[wait].slot != NONE && next != NONE &&
           ops[next].action == DO_H2D && ops[next].stream == ops[wait].stream;
}

// An upload that waits for the very latest kernel can never run beside one.
static void wait_a_buffer_earlier(Edit *edit) {
    const Plan *plan = &edit->plan;
    int *recorded_in = list_of_none(plan->event_count);
    Events *events = NEW(Events, plan->stream_count);
    for (int i = 0; i < plan->stream_count; i++)
        events[i] = (Events){NONE, NONE};
    for (int i = 0; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        Events *own = &events[op->stream];
        if (op->action == DO_KERNEL && own->recorded != NONE)
            *own = (Events){NONE, own->recorded};
        if (op->action == DO_RECORD || op->action == DO_EVENT) {
            recorded_in[op->slot] = op->stream;
            own->recorded = op->slot;
        }
        int other = guards_an_upload(edit, i) ? recorded_in[op->slot] : NONE;
        if (other == NONE || other == op->stream || events[other].recorded != op->slot ||
            events[other].before == NONE)
            continue;
        op->slot = events[other].before;
        blame(edit, i);
    }
    free(recorded_in);
    free(events);
    require_repeats(edit);
    SET_TEXT(edit->evidence,
             "%d uploads wait for the kernel that was launched just before them, so copies and "
             "kernels take turns",
             edit->count);
}

const Fix reorder_fix = {
    .name = "reorder",
    .forms = {
        {.name = "breadth-first",
         .change = issue_breadth_first,
         .limit = LIMIT_QUEUES,
         .trust = TRUST_ASKED,
         .title = "Issue the work breadth first",
         .condition = STREAMS_ARE_APART,
         .check = LOOK_FOR_SHARING},
        {.name = "in-turn",
         .change = fill_queues_in_turn,
         .limit = LIMIT_HOST_BLOCK,
         .detail = DETAIL_FULL_QUEUE,
         .trust = TRUST_ASKED,
         .title = "Feed the streams in turn",
         .condition = STREAMS_ARE_APART,
         .check = LOOK_FOR_SHARING},
        {.name = "small-first",
         .change = issue_small_copies_first,
         .limit = LIMIT_COPY_ENGINE,
         .trust = TRUST_ASKED,
         .title = "Issue the small copies first",
         .condition = STREAMS_ARE_APART,
         .check = LOOK_FOR_SHARING},
        {.name = "own-buffer",
         .change = wait_a_buffer_earlier,
         .limit = LIMIT_SERIAL,
         .trust = TRUST_ASKED,
         .title = "Let each upload wait only for its own buffer",
         .condition = "the upload does not overwrite what the latest kernel reads",
         .check = "Look at which buffer each of the two uses."},
    }};
