#include "experiment/readings/barriers.h"

#include "base/alloc.h"
#include "plan/order.h"

// An operation for each span, in a stream one higher, so that the default stream is 0.
static Plan plan_of_spans(const Timeline *timeline) {
    Plan plan = {.thread_count = 1};
    plan_add_stream(&plan, (Stream){STREAM_NONBLOCKING, .number = NONE});
    for (int stream = 0, count = timeline_stream_count(timeline); stream < count; stream++)
        plan_add_stream(&plan, (Stream){STREAM_NONBLOCKING, .number = stream});
    plan.event_count = 1; // the timeline has the events' links already
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        Op op = blank_op(span->place == ON_DEVICE ? span->action : DO_NOTHING, span->stream + 1);
        op.slot = 0;
        PUSH(plan.ops, plan.op_count, op);
        if (span->place == ON_DEVICE)
            plan.streams[op.stream].kind = span->stream_kind;
    }
    return plan;
}

Barriers barriers_of(const Timeline *timeline) {
    Plan plan = plan_of_spans(timeline);
    Order *order = order_new(&plan);
    Barriers barriers = {.first = NEW(int, timeline->count + 1)};
    for (int i = 0, count = 0; i < timeline->count; i++) {
        Edges edges = order_issue(order, i);
        for (int at = 0; at < edges.count; at++)
            if (edges.at[at].kind == EDGE_BARRIER)
                PUSH(barriers.earlier, count, edges.at[at].earlier);
        barriers.first[i + 1] = count;
    }
    order_free(order);
    plan_free(&plan);
    return barriers;
}

void barriers_free(Barriers *barriers) {
    free(barriers->first);
    free(barriers->earlier);
}

// A marker ends with the work before it, and then that work is the one to name.
int barrier_holder(const Barriers *barriers, const Timeline *timeline, int span) {
    const Span *spans = timeline->spans;
    int holder = NONE;
    for (int at = barriers->first[span]; at < barriers->first[span + 1]; at++) {
        int earlier = barriers->earlier[at];
        if (holder == NONE || spans[earlier].end > spans[holder].end ||
            (spans[earlier].end == spans[holder].end && earlier < holder))
            holder = earlier;
    }
    return holder;
}
