// When issued work may be dispatched: stream order, events, the legacy default stream, and the
// hardware queues that streams share.
#include <sys/param.h>

#include "base/alloc.h"
#include "model/machine.h"

static bool is_blocking(const Machine *machine, int stream) {
    return plan_stream_kind(machine->plan, stream) == STREAM_BLOCKING;
}

// NONE for what takes no place in a queue.
static int queue_kind(const Machine *machine, int op) {
    Action action = machine->plan->ops[op].action;
    if (action == DO_RECORD || action == DO_WAIT)
        return NONE;
    if (action == DO_H2D)
        return UPLOADS;
    return action == DO_D2H || action == DO_RESULT ? DOWNLOADS : KERNELS;
}

// A record or a wait passes on what came before it, and adds no delay of its own.
static void await_op(Machine *machine, int waiting, int op, double delay) {
    bool is_note = op != NONE && queue_kind(machine, op) == NONE;
    agenda_after(&machine->agenda, waiting, moment(op, ENDED), is_note ? 0 : delay);
}

static void await_stream(Machine *machine, int waiting, int stream, double delay) {
    agenda_after(&machine->agenda, waiting, moment(machine->last_in_stream[stream + 1], ENDED),
                 delay);
}

// The legacy default stream waits for every blocking stream, and they wait for it.
static void await_barrier(Machine *machine, int waiting, int stream, double delay) {
    if (is_blocking(machine, stream))
        await_stream(machine, waiting, DEFAULT_STREAM, delay);
    for (int i = 0; stream == DEFAULT_STREAM && i < machine->since_default.count; i++)
        await_op(machine, waiting, machine->since_default.ops[i], delay);
}

void queues_await(Machine *machine, int waiting, int stream, double delay) {
    await_stream(machine, waiting, stream, delay);
    if (stream == DEFAULT_STREAM)
        await_barrier(machine, waiting, stream, delay);
}

static double delay_after(const Machine *machine, int earlier, int op) {
    int kind = queue_kind(machine, op);
    int earlier_kind = earlier == NONE ? KERNELS : queue_kind(machine, earlier);
    if (kind == NONE || (kind != KERNELS && earlier_kind != KERNELS))
        return 0;
    return kind == earlier_kind ? machine->profile->queue.gap : machine->profile->queue.handover;
}

// A queue dispatches in order, so an operation that must wait holds up all behind it.
static void join_queue(Machine *machine, int op) {
    const Plan *plan = machine->plan;
    int kind = queue_kind(machine, op);
    if (kind == NONE || is_inline_upload(machine, op) || op < plan->captured_count)
        return;
    int connections = (int)plan->point.startup.connections;
    Line *queue = &machine->queues[kind][(plan->ops[op].stream + connections) % connections];
    int depth = (int)machine->profile->queue.depth;
    if (queue->count > 0)
        agenda_after(&machine->agenda, moment(op, DISPATCHED),
                     moment(queue->ops[queue->count - 1], DISPATCHED), 0);
    if (queue->count >= depth)
        agenda_after(&machine->agenda, moment(op, RETURNED),
                     moment(queue->ops[queue->count - depth], ENDED),
                     machine->profile->queue.notice);
    PUSH(queue->ops, queue->count, op);
}

static void note_work(Machine *machine, int op) {
    int *last = &machine->last_work[machine->plan->ops[op].stream + 1];
    machine->busy_streams += *last == NONE || machine->agenda.entries[moment(*last, ENDED)].past;
    machine->most_busy_streams = MAX(machine->most_busy_streams, machine->busy_streams);
    *last = op;
}

void queues_end(Machine *machine, int op) {
    machine->busy_streams -= machine->last_work[machine->plan->ops[op].stream + 1] == op;
}

void queues_add(Machine *machine, int index, double issued) {
    const Op *op = &machine->plan->ops[index];
    int dispatched = moment(index, DISPATCHED);
    // An untimed record and a wait are notes in the driver, which send the device nothing.
    bool is_note = queue_kind(machine, index) == NONE;
    await_stream(machine, dispatched, op->stream,
                 delay_after(machine, machine->last_work[op->stream + 1], index));
    await_barrier(machine, dispatched, op->stream, is_note ? 0 : machine->profile->queue.barrier);
    if (is_blocking(machine, op->stream))
        PUSH(machine->since_default.ops, machine->since_default.count, index);
    else if (op->stream == DEFAULT_STREAM)
        machine->since_default.count = 0;
    if (op->action == DO_WAIT)
        agenda_after(&machine->agenda, dispatched, moment(machine->recorded_by[op->slot], ENDED),
                     0);
    if (op->action == DO_RECORD)
        machine->recorded_by[op->slot] = index;
    join_queue(machine, index);
    machine->last_in_stream[op->stream + 1] = index;
    if (!is_note)
        note_work(machine, index);
    agenda_open(&machine->agenda, dispatched,
                issued + (is_note ? 0 : machine->profile->queue.dispatch));
}
