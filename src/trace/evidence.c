// What a recording's times show that its calls do not: whether launches block, which calls really
// waited and for what, and when the things that leave no record, such as events, happened.
#include "base/alloc.h"
#include "plan/blocking.h"
#include "plan/order.h"
#include "trace/builder.h"

enum { MOST_LOOKED_AT = 256, FEWEST_LAUNCHES = 3 };
#define NEARLY_ALL 0.95
#define LOADING_US 200.0 // the most that loading takes once the device is idle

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
    return launches >= FEWEST_LAUNCHES && blocked >= NEARLY_ALL * launches;
}

int last_to_end(const Trace *trace, int first, int op, double time) {
    int last = NONE;
    for (int i = op - 1; i >= first && i >= op - MOST_LOOKED_AT; i--)
        if (action_is_work(trace->plan.ops[i].action) && trace->times[i].end <= time &&
            (last == NONE || trace->times[i].end > trace->times[last].end))
            last = i;
    return last;
}

// A wait whose stream or event was not recorded.
static void find_target(Trace *trace, int index) {
    int awaited = last_to_end(trace, 0, index, trace->times[index].returned);
    if (awaited == NONE)
        return;
    trace->plan.ops[index].stream = trace->plan.ops[awaited].stream;
    plan_add_dependency(&trace->plan, index, awaited);
}

static double next_start_in_stream(const Trace *trace, int op) {
    const Plan *plan = &trace->plan;
    for (int i = op + 1; i < plan->op_count && i <= op + MOST_LOOKED_AT; i++)
        if (plan->ops[i].stream == plan->ops[op].stream && action_is_work(plan->ops[i].action))
            return trace->times[i].start;
    return NAN;
}

// Work that ended just before the stream went on is taken to have written the value. With none, the
// host wrote it, and the wait keeps its length.
static void settle_wait_for_value(Trace *trace, int op) {
    OpTimes *times = &trace->times[op];
    double released = next_start_in_stream(trace, op);
    if (!(released > times->start + CLOCK_SLACK_US))
        return;
    int writer = last_to_end(trace, 0, op, released);
    times->end = released;
    if (writer == NONE || trace->times[writer].end < released - CLOCK_SLACK_US)
        return;
    plan_add_dependency(&trace->plan, op, writer);
    times->start = times->end = trace->times[writer].end;
}

double last_end(const Trace *trace, Edges edges, bool of_host_waits) {
    double last = -INFINITY;
    for (int i = 0; i < edges.count; i++)
        if ((edges.at[i].kind == EDGE_HOST_WAIT) == of_host_waits)
            last = fmax(last, trace->times[edges.at[i].earlier].end);
    return last;
}

// `idle` is when all the context's earlier work had ended.
static bool waited_to_load(const Op *op, const OpTimes *times, double ready, double idle) {
    double from = op_is_queued(op) ? ready : times->called;
    double until = op_is_queued(op) ? times->start : times->returned;
    return op->loads && idle > from + CLOCK_SLACK_US && until >= idle &&
           (!op_is_queued(op) || until < idle + LOADING_US);
}

static void weigh_op(Trace *trace, int index, Edges edges, double *idle) {
    Op *op = &trace->plan.ops[index];
    OpTimes *times = &trace->times[index];
    double ready = fmax(times->returned, last_end(trace, edges, false));
    if (op_is_queued(op) && isnan(times->start))
        times->start = times->end = op->action == DO_GRAPH ? last_end(trace, edges, false) : ready;
    if (op->action == DO_WAIT_VALUE)
        settle_wait_for_value(trace, index);
    double awaited = op_host_wait(&trace->plan, op) == WAITS_FOR_STAGING
                         ? times->start
                         : last_end(trace, edges, true);
    op->returns |= times->returned < awaited - CLOCK_SLACK_US;
    op->drains = waited_to_load(op, times, ready, *idle);
    *idle = action_is_work(op->action) ? fmax(*idle, times->end) : *idle;
}

void weigh_evidence(Trace *trace) {
    Plan *plan = &trace->plan;
    plan->startup.launch_blocking = launches_block(trace);
    double *idle = NEW(double, plan->context_count);
    Order *order = order_new(plan);
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        if (op->action == DO_EVENT_SYNC && op->slot == NONE)
            find_target(trace, i);
        weigh_op(trace, i, order_issue(order, i), &idle[stream_of(plan, op)->context]);
    }
    order_free(order);
    free(idle);
}
