#include "explain/lengths/derive.h"

#include "base/alloc.h"

// At the same time, an end comes before a start.
static int compare_edges(const void *left, const void *right) {
    const WorkEdge *a = left;
    const WorkEdge *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return a->starts != b->starts ? a->starts - b->starts : a->op - b->op;
}

WorkEdge *work_edges(const Trace *trace, int device, int *count) {
    const Plan *plan = &trace->plan;
    Rank user = {.end = trace->ranks.count > 0 ? 0 : plan->op_count};
    for (int i = 0; i < trace->ranks.count && trace->ranks.at[i].gpu <= device; i++)
        user = trace->ranks.at[i];
    WorkEdge *edges = NEW(WorkEdge, 2 * (size_t)(user.end - user.first));
    *count = 0;
    for (int i = user.first; i < user.end; i++) {
        const Op *op = &plan->ops[i];
        const OpTimes *times = &trace->times[i];
        if (!action_is_work(op->action) || stream_of(plan, op)->device != device ||
            times->end <= times->start)
            continue;
        edges[(*count)++] = (WorkEdge){times->start, i, true};
        edges[(*count)++] = (WorkEdge){times->end, i, false};
    }
    int sorted = 1; // as the work of one stream is
    while (sorted < *count && compare_edges(&edges[sorted - 1], &edges[sorted]) <= 0)
        sorted++;
    if (sorted < *count)
        qsort(edges, (size_t)*count, sizeof *edges, compare_edges);
    return edges;
}
