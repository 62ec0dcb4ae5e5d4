// A real profile has holes. Each is filled so that the plan promises no more freedom than the
// program is seen to have had, since a hole must never become a finding.
#include <sys/param.h>

#include "base/alloc.h"
#include "plan/blocking.h"
#include "recording/trace/builder.h"

enum { MOST_STREAMS_LOOKED_AT = 32 };

static uint64_t stream_key(const Record *work) {
    return key_of_pair((uint32_t)work->process << 8 | work->device, work->owner);
}

static int by_stream_and_start(const void *left, const void *right, void *context) {
    const Record *a = (const Record *)context + *(const int *)left;
    const Record *b = (const Record *)context + *(const int *)right;
    if (stream_key(a) != stream_key(b))
        return stream_key(a) > stream_key(b) ? 1 : -1;
    return a->start != b->start ? (a->start > b->start ? 1 : -1) : (a > b) - (a < b);
}

static bool is_live_trace(const Recording *recording) {
    const Record *profiler = recording_fact(recording, RECORD_PROFILER);
    return !profiler || profiler->owner == BY_STREAMLAB;
}

// A call that was under way as a period began or ended is not recorded, though its work may be.
// That work is no part of the period. This leaves it out of `order`, and gives how many stay.
static int without_edges_of_period(const Record *work, int *order, int count, const int *calls) {
    int kept = 0;
    for (int begin = 0, end = 0; begin < count; begin = end) {
        int first = NONE;
        int last = NONE;
        uint64_t stream = stream_key(&work[order[begin]]);
        for (; end < count && stream_key(&work[order[end]]) == stream; end++)
            if (calls[order[end]] != NONE) {
                first = first == NONE ? end : first;
                last = end;
            }
        for (int i = begin; i < end; i++)
            if (first == NONE || (i >= first && i <= last))
                order[kept++] = order[i];
    }
    return kept;
}

// The call comes at the work's own start, or else just before the call of whatever ran after it in
// its stream. `order` is sorted by stream and start, and `calls` has each work's call or NONE.
static void add_calls_in_order(Recording *recording, const int *order, int count,
                               const int *calls) {
    uint32_t spare = UINT32_MAX;
    uint32_t name = (uint32_t)names_add(&recording->names, "an unrecorded call");
    int64_t next_call = INT64_MAX;
    for (int i = count - 1; i >= 0; i--) {
        Record *work = &recording->work.at[order[i]];
        if (i < count - 1 && stream_key(work) != stream_key(&recording->work.at[order[i + 1]]))
            next_call = INT64_MAX;
        if (calls[order[i]] != NONE) {
            next_call = recording->calls.at[calls[order[i]]].start;
            continue;
        }
        next_call = MAX(0, MIN(work->start, next_call - 1));
        work->correlation = spare--;
        work->id = 0;
        recording_add(recording, (Record){next_call, next_call, .correlation = work->correlation,
                                          .owner = (uint32_t)UNKNOWN_THREAD, .name = name,
                                          .process = work->process});
    }
}

void add_missing_calls(Recording *recording) {
    Lookup made = {0}; // calls, by correlation
    for (int i = 0; i < recording->calls.count; i++)
        lookup_set(&made, correlation_of(&recording->calls.at[i]), i);
    int *calls = NEW(int, recording->work.count);
    int *order = NEW(int, recording->work.count);
    int count = 0;
    bool any_missing = false;
    for (int i = 0; i < recording->work.count; i++) {
        if (!record_is_timed_work(&recording->work.at[i]))
            continue;
        calls[i] = lookup_find(&made, correlation_of(&recording->work.at[i]));
        any_missing |= calls[i] == NONE;
        order[count++] = i;
    }
    lookup_free(&made);
    if (any_missing) {
        qsort_r(order, (size_t)count, sizeof *order, by_stream_and_start, recording->work.at);
        if (is_live_trace(recording))
            count = without_edges_of_period(recording->work.at, order, count, calls);
        add_calls_in_order(recording, order, count, calls);
    }
    free(calls);
    free(order);
}

// Of one process.
typedef struct {
    bool has_begun; // to record work
    int last_work, last_wait;
} Landmarks;

// A recorder starts and stops recording work a little apart from calls, and work that nothing
// waited for may not have run yet.
void excuse_launches_at_the_edges(Trace *trace) {
    Plan *plan = &trace->plan;
    Landmarks *processes = NEW(Landmarks, UINT16_MAX + 1);
    for (int i = 0; i < plan->op_count; i++) {
        Landmarks *own = &processes[stream_of(plan, &plan->ops[i])->process];
        if (action_is_work(plan->ops[i].action)) {
            own->has_begun = true;
            own->last_work = i;
        }
        own->last_wait = op_blocks(plan, &plan->ops[i]) ? i : own->last_wait;
        plan->ops[i].lost &= own->has_begun || !trace->lacks.start;
    }
    for (int i = 0; i < plan->op_count; i++) {
        const Landmarks *own = &processes[stream_of(plan, &plan->ops[i])->process];
        plan->ops[i].lost &= i < own->last_wait && (i < own->last_work || !trace->lacks.end);
    }
    free(processes);
}

// One stream's operations so far.
typedef struct {
    int *work;
    int count;
    int unknown_wait; // its latest wait for something that was not recorded, or 0
} Lane;

// Of the work issued before `wait`, the last that had ended by `time`; or NONE.
static int last_candidate(const Trace *trace, const Lane *lane, int wait, double time) {
    int low = 0;
    for (int high = lane->count; low < high;) {
        int middle = (low + high) / 2;
        if (lane->work[middle] < wait && trace->times[lane->work[middle]].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? lane->work[low - 1] : NONE;
}

// The wait could have been for any of the process's other streams, so it is taken for all of them.
static void wait_for_all_that_ended(Trace *trace, const Lane *lanes, int index, int wait) {
    Plan *plan = &trace->plan;
    Op *op = &plan->ops[index];
    const Lane *own = &lanes[op->stream];
    // A graph's node keeps its place in the stream.
    if (op->node && op->dependencies == NONE && own->count > 0)
        plan_add_dependency(plan, index, own->work[own->count - 1]);
    op->target_unknown = true;
    int end = MIN(plan->stream_count, op->stream + 4 * MOST_STREAMS_LOOKED_AT);
    for (int stream = MAX(0, op->stream - 4 * MOST_STREAMS_LOOKED_AT), found = 0;
         stream < end && found < MOST_STREAMS_LOOKED_AT; stream++) {
        if (stream == op->stream || plan->streams[stream].process != stream_of(plan, op)->process)
            continue;
        int earlier = last_candidate(trace, &lanes[stream], wait, trace->times[index].start + 1);
        if (earlier != NONE)
            plan_add_dependency(plan, index, earlier);
        found += earlier != NONE;
    }
}

void infer_waits(Trace *trace) {
    Plan *plan = &trace->plan;
    Lane *lanes = NEW(Lane, plan->stream_count);
    int *anywhere = NEW(int, UINT16_MAX + 1); // by process: its latest wait in an unknown stream
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        Lane *lane = &lanes[op->stream];
        int *in_process = &anywhere[stream_of(plan, op)->process];
        if (op->target_unknown && op->action == DO_WAIT)
            lane->unknown_wait = i;
        if (op->target_unknown && op->action == DO_CALL)
            *in_process = i;
        if (!action_is_work(op->action))
            continue;
        int wait = trace->lacks.all_waits || op->unseen ? i : MAX(lane->unknown_wait, *in_process);
        if (wait > (lane->count > 0 ? lane->work[lane->count - 1] : 0))
            wait_for_all_that_ended(trace, lanes, i, wait);
        PUSH(lane->work, lane->count, i);
    }
    for (int i = 0; i < plan->stream_count; i++)
        free(lanes[i].work);
    free(lanes);
    free(anywhere);
}
