// What a recording's times show that its calls do not: whether launches block, which calls really
// waited and for what, and when the things that leave no record, such as events, happened.
#include <sys/param.h>

#include "base/alloc.h"
#include "plan/blocking.h"
#include "plan/order.h"
#include "plan/thresholds.h"
#include "recording/trace/builder.h"

enum { MOST_LOOKED_AT = 256, FEWEST_LAUNCHES = 3 };

// A kernel starts about when its call returns, so even the shortest seldom ends before that.
static bool launches_block(const Trace *trace) {
    int launches = 0;
    int blocked = 0;
    for (int i = 0; i < trace->plan.op_count; i++) {
        const Op *op = &trace->plan.ops[i];
        const OpTimes *times = &trace->times[i];
        if (op->action != DO_KERNEL || op->node || times->returned == times->called)
            continue;
        launches++;
        blocked += times->end <= times->returned && times->start >= times->called;
    }
    return launches >= FEWEST_LAUNCHES && blocked >= (1 - MOST_EARLY_RETURNS) * launches;
}

int last_to_end(const Trace *trace, int first, int op, double time) {
    const Plan *plan = &trace->plan;
    int process = stream_of(plan, &plan->ops[op])->process;
    int last = NONE;
    for (int i = op - 1; i >= first && i >= op - MOST_LOOKED_AT; i--)
        if (action_is_work(plan->ops[i].action) && trace->times[i].end <= time &&
            stream_of(plan, &plan->ops[i])->process == process &&
            (last == NONE || trace->times[i].end > trace->times[last].end))
            last = i;
    return last;
}

// What is known on the way through the operations.
typedef struct {
    Trace *trace;
    int *next;            // by operation: its stream's next work, or NONE
    int *running, *ended; // by stream: its first work not yet seen to end, and its last that was
    double *idle;         // by context: when its work so far had ended
    double *function_end; // likewise its host functions
} Review;

static Review review_of(Trace *trace) {
    const Plan *plan = &trace->plan;
    Review review = {.trace = trace,
                     .next = list_of_none(plan->op_count),
                     .running = list_of_none(plan->stream_count),
                     .ended = list_of_none(plan->stream_count),
                     .idle = NEW(double, plan->context_count),
                     .function_end = NEW(double, plan->context_count)};
    for (int i = plan->op_count - 1; i >= 0; i--) {
        int *first = &review.running[plan->ops[i].stream];
        review.next[i] = *first;
        *first = action_is_work(plan->ops[i].action) ? i : *first;
    }
    return review;
}

// Of the work that the process issued before the wait, what ended last before the wait did; or
// NONE.
static int last_before_return(Review *review, int wait) {
    const Plan *plan = &review->trace->plan;
    const OpTimes *times = review->trace->times;
    double returned = times[wait].returned + 1;
    int own = plan->ops[wait].stream;
    int last = NONE;
    for (int stream = MAX(0, own - MOST_LOOKED_AT);
         stream < MIN(plan->stream_count, own + MOST_LOOKED_AT); stream++) {
        if (plan->streams[stream].process != plan->streams[own].process)
            continue;
        int *running = &review->running[stream];
        for (; *running != NONE && *running < wait && times[*running].end <= returned;
             *running = review->next[*running])
            review->ended[stream] = *running;
        int ended = review->ended[stream];
        if (ended != NONE && times[ended].end <= returned &&
            (last == NONE || times[ended].end > times[last].end))
            last = ended;
    }
    return last;
}

// For a wait whose stream or event was not recorded. A stream that was guessed stands if it was
// idle by the wait's end.
static void find_target(Review *review, int index) {
    Trace *trace = review->trace;
    Op *op = &trace->plan.ops[index];
    int awaited = last_before_return(review, index);
    int running = review->running[op->stream];
    if (running != NONE && running < index &&
        trace->times[running].end > trace->times[index].returned + CLOCK_SLACK_US)
        op->action = DO_EVENT_SYNC;
    if (awaited == NONE ||
        (op->action == DO_SYNC && (trace->plan.ops[awaited].stream == op->stream ||
                                   trace->times[awaited].end < trace->times[index].called)))
        return;
    op->stream = op->action == DO_SYNC ? op->stream : trace->plan.ops[awaited].stream;
    plan_add_dependency(&trace->plan, index, awaited);
}

// Work that ended just before the stream went on is taken to have written the value. With none, the
// host wrote it, and the wait keeps its length.
static void settle_wait_for_value(Trace *trace, int op, double released) {
    OpTimes *times = &trace->times[op];
    if (!(released > times->start + CLOCK_SLACK_US))
        return;
    int writer = last_to_end(trace, 0, op, released);
    times->end = released;
    if (writer == NONE || trace->times[writer].end < released - CLOCK_SLACK_US)
        return;
    plan_add_dependency(&trace->plan, op, writer);
    times->start = times->end = trace->times[writer].end;
}

// Whether the next work for another stream, though issued in good time, did not start before
// `idle`.
static bool held_up_another_stream(const Trace *trace, int load, double idle) {
    const Plan *plan = &trace->plan;
    for (int i = load + 1; i < plan->op_count && i <= load + MOST_LOOKED_AT; i++)
        if (plan->ops[i].action == DO_KERNEL && plan->ops[i].stream != plan->ops[load].stream &&
            stream_of(plan, &plan->ops[i])->context == stream_of(plan, &plan->ops[load])->context)
            return trace->times[i].returned < idle - LOADING_CALL_US &&
                   trace->times[i].start >= idle && trace->times[i].start < idle + LOADING_CALL_US;
    return false;
}

// `idle` is when all the context's earlier work had ended.
static bool waited_to_load(const Trace *trace, int index, double ready, double idle) {
    const Op *op = &trace->plan.ops[index];
    const OpTimes *times = &trace->times[index];
    if (!op->loads || !op_is_queued(op))
        return op->loads && idle > times->called + CLOCK_SLACK_US && times->returned >= idle;
    // The first launch from a new module does the waiting itself.
    bool call_waited = times->called < idle - LOADING_CALL_US && times->returned >= idle;
    return times->start >= idle && times->start < idle + LOADING_CALL_US &&
           (call_waited || idle > ready + CLOCK_SLACK_US ||
            held_up_another_stream(trace, index, idle));
}

// A host function that left no record is taken to have run until its stream went on.
static void place_unrecorded(Review *review, int index, Edges edges, double ready) {
    Trace *trace = review->trace;
    const Op *op = &trace->plan.ops[index];
    OpTimes *times = &trace->times[index];
    times->start = times->end = op->action == DO_GRAPH ? last_end(trace, edges, false) : ready;
    if (op->action != DO_HOST_FUNCTION || review->next[index] == NONE)
        return;
    const OpTimes *next = &trace->times[review->next[index]];
    double *last = &review->function_end[stream_of(&trace->plan, op)->context];
    if (next->start > next->returned + CLOCK_SLACK_US) {
        times->end = fmax(ready, next->start);
        times->start = fmin(times->end, fmax(ready, *last));
        *last = times->end;
    }
}

static void weigh_op(Review *review, int index, Edges edges) {
    Trace *trace = review->trace;
    Op *op = &trace->plan.ops[index];
    OpTimes *times = &trace->times[index];
    double *idle = &review->idle[stream_of(&trace->plan, op)->context];
    double ready = fmax(times->returned, last_end(trace, edges, false));
    if (op_is_queued(op) && isnan(times->start))
        place_unrecorded(review, index, edges, ready);
    if (op->action == DO_WAIT_VALUE && review->next[index] != NONE)
        settle_wait_for_value(trace, index, trace->times[review->next[index]].start);
    double awaited = op_host_wait(&trace->plan, op) == WAITS_FOR_STAGING
                         ? times->start
                         : last_end(trace, edges, true);
    op->never_waits |= times->returned < awaited - CLOCK_SLACK_US;
    op->drains = waited_to_load(trace, index, ready, *idle);
    *idle = action_is_work(op->action) ? fmax(*idle, times->end) : *idle;
}

void weigh_evidence(Trace *trace) {
    Plan *plan = &trace->plan;
    plan->startup.launch_blocking = launches_block(trace);
    Review review = review_of(trace);
    Order *order = order_new(plan);
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        if ((op->action == DO_EVENT_SYNC && op->slot == NONE) ||
            (op->action == DO_SYNC && op->target_unknown))
            find_target(&review, i);
        weigh_op(&review, i, order_issue(order, i));
    }
    order_free(order);
    void *lists[] = {review.next, review.running, review.ended, review.idle, review.function_end};
    for (int i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
}

// Names are kept once each, so a file's address will do.
static uint64_t kind_of_copy(const Trace *trace, int op) {
    int site = trace->origins[op].site;
    uintptr_t parts[] = {site == NONE ? 0 : (uintptr_t)trace->sites[site].file,
                         site == NONE ? 0 : (uintptr_t)trace->sites[site].line,
                         (uintptr_t)library_line_of(trace, op),
                         (uintptr_t)trace->plan.ops[op].task};
    return key_of_bytes(parts, sizeof parts);
}

// Only some copies are watched. Those of one size from one line each get all that was seen of any.
// The first round gathers that, and the second hands it out.
void spread_what_was_seen(Trace *trace) {
    const Plan *plan = &trace->plan;
    Ids kinds = {0};
    Seen *seen = NEW(Seen, plan->op_count); // by kind
    uint16_t *apart = NEW(uint16_t, plan->op_count);
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < plan->op_count; i++) {
            Op *op = &plan->ops[i];
            if (!action_is_copy(op->action))
                continue;
            int kind = ids_add(&kinds, kind_of_copy(trace, i));
            op->seen = seen[kind] |= op->seen;
            uint16_t *own = &trace->origins[i].same_bytes_apart;
            *own = apart[kind] = MAX(apart[kind], *own);
        }
    ids_free(&kinds);
    free(seen);
    free(apart);
}
