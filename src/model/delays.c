#include "model/delays.h"

Delays delays_of(const Profile *profile) {
    return (Delays){{
        [DELAY_DISPATCH] = profile->queue.dispatch,
        [DELAY_COPY_DISPATCH] = profile->queue.dispatch,
        [DELAY_GRAPH_DISPATCH] = profile->host.graph + profile->queue.dispatch,
        [DELAY_GAP] = profile->queue.gap,
        [DELAY_TO_COPY] = profile->queue.handover,
        [DELAY_FROM_COPY] = profile->queue.handover,
        [DELAY_BARRIER] = profile->queue.barrier,
        [DELAY_NODE_GAP] = profile->queue.graph_gap,
        [DELAY_GRAPH_GAP] = profile->queue.gap,
        [DELAY_FROM_HOST_FUNCTION] = profile->queue.from_host_function,
        [DELAY_DEPENDENT_GAP] = profile->queue.dependent_gap,
    }};
}

static bool uses_the_link(Action action) {
    return action_is_copy(action) || action == DO_RESULT;
}

Delay delay_after_call(const Op *op) {
    if (actions[op->action].marker)
        return DELAY_NONE;
    if (op->action == DO_HOST_FUNCTION)
        return DELAY_TO_HOST_FUNCTION;
    return op->node                    ? DELAY_GRAPH_DISPATCH
           : uses_the_link(op->action) ? DELAY_COPY_DISPATCH
                                       : DELAY_DISPATCH;
}

static Delay delay_between(Action earlier, Action later) {
    if (later == DO_HOST_FUNCTION || earlier == DO_HOST_FUNCTION)
        return later == DO_HOST_FUNCTION ? DELAY_TO_HOST_FUNCTION : DELAY_FROM_HOST_FUNCTION;
    if (uses_the_link(later))
        return uses_the_link(earlier) ? DELAY_COPY_GAP : DELAY_TO_COPY;
    return uses_the_link(earlier) ? DELAY_FROM_COPY : DELAY_GAP;
}

// A marker passes on what came before it, and adds no delay of its own.
Delay delay_on_edge(const Plan *plan, const Op *op, Edges edges, Edge edge) {
    const Op *earlier = &plan->ops[edge.earlier];
    if (actions[op->action].marker)
        return DELAY_NONE;
    if (edge.kind == EDGE_BARRIER)
        return stream_of(plan, op)->kind == STREAM_DEFAULT && actions[earlier->action].marker
                   ? DELAY_NONE
                   : DELAY_BARRIER;
    if (op->dependent && edge.kind == EDGE_STREAM)
        return DELAY_DEPENDENT_GAP;
    if (op->node)
        return edge.kind == EDGE_DEPENDENCY ? DELAY_NODE_GAP : DELAY_GRAPH_GAP;
    Action before = edge.kind != EDGE_STREAM  ? earlier->action
                    : edges.last_work == NONE ? DO_KERNEL
                                              : plan->ops[edges.last_work].action;
    Delay delay = delay_between(before, op->action);
    return delay == DELAY_GAP && op->captured ? DELAY_NODE_GAP : delay;
}
