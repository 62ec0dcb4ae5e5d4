// When issued work may be dispatched: stream order, events, the legacy default stream, and the
// hardware queues that streams share.
#include <sys/param.h>

#include "base/alloc.h"
#include "model/simulation.h"

static bool is_blocking(const Simulation *sim, int stream) {
    return plan_stream_kind(sim->plan, stream) == STREAM_BLOCKING;
}

// NONE for what takes no place in a queue.
static int queue_kind(const Simulation *sim, int op) {
    Action action = sim->plan->ops[op].action;
    if (action == DO_RECORD || action == DO_WAIT)
        return NONE;
    if (action == DO_H2D)
        return UPLOADS;
    return action == DO_D2H || action == DO_RESULT ? DOWNLOADS : KERNELS;
}

// A record or a wait passes on what came before it, and adds no delay of its own.
static void await_op(Simulation *sim, int waiting, int op, double delay) {
    bool is_note = op != NONE && queue_kind(sim, op) == NONE;
    schedule_after(&sim->schedule, waiting, moment(op, ENDED), is_note ? 0 : delay);
}

static void await_stream(Simulation *sim, int waiting, int stream, double delay) {
    schedule_after(&sim->schedule, waiting, moment(sim->last_in_stream[stream + 1], ENDED), delay);
}

// The legacy default stream waits for every blocking stream, and they wait for it.
static void await_barrier(Simulation *sim, int waiting, int stream, double delay) {
    if (is_blocking(sim, stream))
        await_stream(sim, waiting, DEFAULT_STREAM, delay);
    for (int i = 0; stream == DEFAULT_STREAM && i < sim->since_default.count; i++)
        await_op(sim, waiting, sim->since_default.ops[i], delay);
}

void queues_await(Simulation *sim, int waiting, int stream, double delay) {
    await_stream(sim, waiting, stream, delay);
    if (stream == DEFAULT_STREAM)
        await_barrier(sim, waiting, stream, delay);
}

static double delay_after(const Simulation *sim, int earlier, int op) {
    int kind = queue_kind(sim, op);
    int earlier_kind = earlier == NONE ? KERNELS : queue_kind(sim, earlier);
    if (kind == NONE || (kind != KERNELS && earlier_kind != KERNELS))
        return 0;
    return kind == earlier_kind ? sim->profile->queue.gap : sim->profile->queue.handover;
}

// A queue dispatches in order, so an operation that must wait holds up all behind it.
static void join_queue(Simulation *sim, int op) {
    const Plan *plan = sim->plan;
    int kind = queue_kind(sim, op);
    if (kind == NONE || is_inline_upload(sim, op) || op < plan->captured_count)
        return;
    int connections = (int)plan->point.startup.connections;
    Line *queue = &sim->queues[kind][(plan->ops[op].stream + connections) % connections];
    int depth = (int)sim->profile->queue.depth;
    if (queue->count > 0)
        schedule_after(&sim->schedule, moment(op, DISPATCHED),
                       moment(queue->ops[queue->count - 1], DISPATCHED), 0);
    if (queue->count >= depth)
        schedule_after(&sim->schedule, moment(op, RETURNED),
                       moment(queue->ops[queue->count - depth], ENDED), sim->profile->queue.notice);
    PUSH(queue->ops, queue->count, op);
}

static void note_work(Simulation *sim, int op) {
    int *last = &sim->last_work[sim->plan->ops[op].stream + 1];
    sim->busy_streams += *last == NONE || sim->schedule.entries[moment(*last, ENDED)].past;
    sim->most_busy_streams = MAX(sim->most_busy_streams, sim->busy_streams);
    *last = op;
}

void queues_end(Simulation *sim, int op) {
    sim->busy_streams -= sim->last_work[sim->plan->ops[op].stream + 1] == op;
}

void queues_add(Simulation *sim, int index, double issued) {
    const Op *op = &sim->plan->ops[index];
    int dispatched = moment(index, DISPATCHED);
    // An untimed record and a wait are notes in the driver, which send the device nothing.
    bool is_note = queue_kind(sim, index) == NONE;
    await_stream(sim, dispatched, op->stream,
                 delay_after(sim, sim->last_work[op->stream + 1], index));
    await_barrier(sim, dispatched, op->stream, is_note ? 0 : sim->profile->queue.barrier);
    if (is_blocking(sim, op->stream))
        PUSH(sim->since_default.ops, sim->since_default.count, index);
    else if (op->stream == DEFAULT_STREAM)
        sim->since_default.count = 0;
    if (op->action == DO_WAIT)
        schedule_after(&sim->schedule, dispatched, moment(sim->recorded_by[op->slot], ENDED), 0);
    if (op->action == DO_RECORD)
        sim->recorded_by[op->slot] = index;
    join_queue(sim, index);
    sim->last_in_stream[op->stream + 1] = index;
    if (!is_note)
        note_work(sim, index);
    schedule_open(&sim->schedule, dispatched,
                  issued + (is_note ? 0 : sim->profile->queue.dispatch));
}
