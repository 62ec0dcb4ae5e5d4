// When issued work may be dispatched: once its edges allow, and it has come to the front of the
// hardware queue that its stream shares with others.
#include <sys/param.h>

#include "base/alloc.h"
#include "model/simulation.h"
#include "plan/blocking.h"

// Of one stream's dependent kernels that have been dispatched and not ended.
enum { LONGEST_CHAIN = 8 };

// NONE for what takes no place in a queue. A graph that a fix made of recorded launches keeps their
// places, so that it is credited with their cost and not with a better order.
static int queue_kind(const Simulation *sim, const Op *op) {
    const Plan *plan = sim->plan;
    bool in_a_real_graph =
        op->node || (op->captured && plan->captured_count > 0 && !sim->graph_has_memset);
    if (actions[op->action].marker || in_a_real_graph || op_is_inline_upload(plan, op))
        return NONE;
    if (op->action == DO_H2D)
        return UPLOADS;
    return op->action == DO_D2H || op->action == DO_RESULT ? DOWNLOADS : KERNELS;
}

// A queue dispatches in order, so an operation that must wait holds up all behind it.
static void join_queue(Simulation *sim, int index) {
    const Op *op = &sim->plan->ops[index];
    const Stream *stream = stream_of(sim->plan, op);
    int kind = queue_kind(sim, op);
    if (kind == NONE)
        return;
    int connections = (int)sim->plan->startup.connections;
    bool is_apart = stream->priority != 0 || stream->sms > 0;
    int number = is_apart * MOST_CONNECTIONS + (stream->number + connections) % connections;
    Line *queue = &sim->queues[stream->context * QUEUES_A_CONTEXT + kind * QUEUES_A_KIND + number];
    int depth = (int)sim->profile->queue.depth;
    if (queue->count > 0)
        schedule_after(&sim->schedule, moment(index, DISPATCHED),
                       moment(queue->ops[queue->count - 1], DISPATCHED), 0);
    int far_ahead = queue->count >= LONGEST_CHAIN ? queue->ops[queue->count - LONGEST_CHAIN] : NONE;
    if (op->dependent && far_ahead != NONE && sim->plan->ops[far_ahead].stream == op->stream)
        schedule_after(&sim->schedule, moment(index, DISPATCHED), moment(far_ahead, ENDED), 0);
    if (queue->count >= depth)
        schedule_after(&sim->schedule, moment(index, RETURNED),
                       moment(queue->ops[queue->count - depth], ENDED), sim->profile->queue.notice);
    PUSH(queue->ops, queue->count, index);
}

static void note_work(Simulation *sim, int op) {
    int *pending = &sim->pending_work[sim->plan->ops[op].stream];
    sim->busy_streams += *pending == NONE;
    sim->most_busy_streams = MAX(sim->most_busy_streams, sim->busy_streams);
    *pending = op;
}

void queues_end(Simulation *sim, int op) {
    int *pending = &sim->pending_work[sim->plan->ops[op].stream];
    if (*pending != op)
        return;
    *pending = NONE;
    sim->busy_streams--;
}

static double delay_for(const Simulation *sim, const Op *op, Edges edges, Edge edge) {
    Delay delay = delay_on_edge(sim->plan, op, edges, edge);
    return is_polled(sim, op) && delay == DELAY_TO_COPY ? sim->profile->copy.poll_late
                                                        : sim->delays->of[delay];
}

void queues_add(Simulation *sim, int index, Edges edges, double issued) {
    const Op *op = &sim->plan->ops[index];
    int dispatched = moment(index, DISPATCHED);
    for (const Edge *edge = edges.at; edge < edges.at + edges.count; edge++) {
        bool overlaps = op->dependent && edge->kind == EDGE_STREAM &&
                        sim->plan->ops[edge->earlier].action == DO_KERNEL;
        if (overlaps)
            schedule_after(&sim->schedule, dispatched, dependent_moment(sim, edge->earlier, PLACED),
                           0);
        if (edge->kind != EDGE_HOST_WAIT)
            schedule_after(
                &sim->schedule, overlaps ? dependent_moment(sim, index, RELEASED) : dispatched,
                moment(edge->earlier, ENDED), delay_for(sim, op, edges, *edge) + op->recorded.late);
    }
    join_queue(sim, index);
    double soonest = issued + sim->delays->of[delay_after_call(op)] + op->recorded.late;
    if (is_polled(sim, op)) // a graph's copy gets there as its launch returns
        soonest = sim->first_look =
            issued + sim->profile->copy.poll_first + op->captured * sim->profile->host.graph;
    if (!actions[op->action].marker)
        note_work(sim, index);
    schedule_open(&sim->schedule, dispatched, soonest);
}
