// The replay must find every wait from CUDA's rules. But some work starts late on a device that is
// doing nothing, or after a wait that was not recorded. No rule can explain that, so the plan keeps
// the delay, and no fix is credited with removing it.
#include "base/alloc.h"
#include "explain/lengths/derive.h"
#include "plan/blocking.h"

// When nothing that the recording shows of its own stream and call held it back any more.
static double ready_time(const Trace *trace, int index, Edges edges) {
    const Plan *plan = &trace->plan;
    int call = index;
    while (call < plan->op_count - 1 && op_is_in_graph(&plan->ops[call]) && edges.count == 1 &&
           edges.at->kind != EDGE_DEPENDENCY)
        call++;
    double after_others = last_end(trace, edges, false);
    if (!op_blocks(plan, &plan->ops[index]))
        return fmax(trace->times[call].returned, after_others);
    // A blocking call's own time reaches to its work's start, unless that had to wait its turn.
    bool had_to_wait = after_others > trace->times[index].called + SLOW_CALL_US;
    return had_to_wait ? after_others : fmax(trace->times[index].start, after_others);
}

// By operation: since when its device had been idle when it started.
static void find_idle_times(const Trace *trace, int device, double *idle_since) {
    int count = 0;
    int running = 0;
    double since = -INFINITY;
    WorkEdge *edges = work_edges(trace, device, &count);
    for (const WorkEdge *edge = edges; edge < edges + count; edge++) {
        if (edge->starts)
            idle_since[edge->op] = running > 0 ? edge->time : since;
        running += edge->starts ? 1 : -1;
        since = edge->time;
    }
    free(edges);
}

typedef struct {
    Interval *at;
    int count;
} Intervals;

static double longest_cover(Intervals *lists, int count) {
    double longest = 0;
    for (Intervals *list = lists; list < lists + count; list++) {
        int merged = intervals_merge(list->at, list->count, 0);
        longest = fmax(longest, intervals_within(list->at, merged, ALL_TIME));
        free(list->at);
    }
    free(lists);
    return longest;
}

KeptDelays keep_delays(Trace *trace, const Machine *machine) {
    Plan *plan = &trace->plan;
    double *idle_since = NEW(double, plan->op_count);
    for (int i = 0; i < plan->op_count; i++)
        idle_since[i] = trace->times[i].start;
    for (int device = 0; device < plan->device_count; device++)
        find_idle_times(trace, device, idle_since);
    Intervals *all = NEW(Intervals, plan->device_count);
    Intervals *unexplained = NEW(Intervals, plan->device_count);
    Order *order = order_new(plan);
    for (int i = 0; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        Edges edges = order_issue(order, i);
        if (!action_is_work(op->action))
            continue;
        bool is_excused = op->target_unknown || op->unseen;
        double ready = ready_time(trace, i, edges);
        op->held_up = op->action == DO_KERNEL && idle_since[i] - ready > LONGEST_DELAY_US;
        Interval late = {fmax(ready, is_excused ? -INFINITY : idle_since[i]),
                         trace->times[i].start};
        if (interval_length(late) <= LONGEST_DELAY_US || op->drains)
            continue;
        op->recorded.late = (float)(interval_length(late) - fmax(0, machine->delays.of[DELAY_GAP]));
        int device = stream_of(plan, op)->device;
        PUSH(all[device].at, all[device].count, late);
        if (!is_excused)
            PUSH(unexplained[device].at, unexplained[device].count, late);
    }
    order_free(order);
    free(idle_since);
    return (KeptDelays){longest_cover(all, plan->device_count),
                        longest_cover(unexplained, plan->device_count)};
}
