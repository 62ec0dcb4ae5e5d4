// The host's threads: what each call costs, and what it waits for.
#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "model/machine.h"

#define PAGE_BYTES (2 * MIB)
#define LARGEST_SMALL_ALLOCATION MIB
#define LARGEST_SMALL_MEMSET (4 * KIB)
#define STAGING_BYTES (2 * MIB)

// Small allocations share pages, the first of which is already mapped. Returns the bytes to map or
// unmap.
static int64_t pages_changed(Machine *machine, int64_t bytes, int sign) {
    if (bytes > LARGEST_SMALL_ALLOCATION)
        return bytes;
    int64_t before = machine->small_bytes / PAGE_BYTES;
    machine->small_bytes += sign * bytes;
    return machine->small_bytes / PAGE_BYTES != before ? PAGE_BYTES : 0;
}

static double malloc_cost(Machine *machine, int op) {
    int64_t bytes = machine->allocated[machine->plan->ops[op].slot];
    return machine->profile->host.malloc +
           (pages_changed(machine, bytes, +1) ? machine->profile->host.map : 0);
}

static double unmap_cost(Machine *machine, int op) {
    int64_t unmapped = pages_changed(machine, machine->allocated[machine->plan->ops[op].slot], -1);
    return unmapped ? machine->profile->host.unmap +
                          machine->profile->host.unmap_each_mib * (double)unmapped / MIB
                    : 0;
}

static bool is_blocking(const Machine *machine) {
    return machine->plan->point.stream_kind != STREAM_NONBLOCKING;
}

static double blocking_wait_cost(const Machine *machine) {
    return is_blocking(machine) * machine->profile->host.blocking_wait_each * machine->crowd;
}

// Launching a graph goes through its branches much as calls would, but more cheaply.
static double cost_in_graph(const Machine *machine, const Op *op) {
    const Profile *profile = machine->profile;
    if (op->action == DO_WAIT && op->stream == machine->plan->join_stream)
        return profile->host.graph_join + blocking_wait_cost(machine);
    if (action_is_copy(op->action) || op->action == DO_EVENT)
        return profile->host.graph_copy;
    return action_is_work(op->action) && machine->last_work[op->stream + 1] == NONE
               ? profile->host.graph_branch
               : 0;
}

static double wait_cost(const Machine *machine, const Op *op) {
    bool pending = !machine->agenda.entries[moment(machine->recorded_by[op->slot], ENDED)].past;
    return machine->profile->host.wait +
           pending * machine->profile->host.wait_each * machine->crowd +
           blocking_wait_cost(machine);
}

static double cost_alone(Machine *machine, int op) {
    const Profile *profile = machine->profile;
    switch (machine->plan->ops[op].action) {
    case DO_KERNEL:
    case DO_GATE:
        return profile->host.launch + is_blocking(machine) * profile->host.blocking_launch +
               profile->host.launch_each * machine->crowd;
    case DO_H2D:
    case DO_D2H:
    case DO_RESULT:
        return profile->host.copy;
    case DO_MEMSET:
        return work_of(machine, op)->bytes > LARGEST_SMALL_MEMSET ? profile->host.launch
                                                                  : profile->host.memset;
    case DO_EVENT:
        return profile->host.event;
    case DO_RECORD:
        return profile->host.record;
    case DO_WAIT:
        return wait_cost(machine, &machine->plan->ops[op]);
    case DO_QUERY:
        return profile->host.query;
    case DO_SYNC:
    case DO_FINISH:
        return profile->host.sync;
    case DO_MALLOC:
        return malloc_cost(machine, op);
    case DO_FREE:
        return profile->host.malloc;
    case DO_GRAPH:
        return profile->host.graph;
    default:
        return 0;
    }
}

static bool takes_the_lock(const Op *op) {
    return op->action == DO_MALLOC || op->action == DO_FREE;
}

static double cost_of(Machine *machine, int index) {
    const Plan *plan = machine->plan;
    const Op *op = &plan->ops[index];
    if (index < plan->captured_count)
        return cost_in_graph(machine, op);
    if (op->action == DO_CPU)
        return ns_to_us(work_of(machine, index)->length);
    bool crowded = (op->step != NONE || op->action == DO_RECORD) && !takes_the_lock(op);
    return cost_alone(machine, index) *
           (1 + crowded * machine->profile->host.thread_crowding * (plan->thread_count - 1));
}

// The call copies into the driver's staging buffers, and waits when it has run out of them.
static double stage_upload(Machine *machine, int op) {
    int64_t bytes = work_of(machine, op)->bytes;
    Line *staged = &machine->staged;
    if (bytes > STAGING_BYTES)
        agenda_after(&machine->agenda, moment(op, RETURNED), moment(op, DISPATCHED),
                     staging_us(machine, op, bytes - STAGING_BYTES));
    if (staged->count >= STAGING_BUFFERS)
        agenda_after(&machine->agenda, moment(op, RETURNED),
                     moment(staged->ops[staged->count - STAGING_BUFFERS], ENDED),
                     staging_us(machine, op, bytes));
    PUSH(staged->ops, staged->count, op);
    return staging_us(machine, op, bytes);
}

// States what a call waits for, and returns the time that it takes besides its cost.
static double hold(Machine *machine, int index) {
    const Plan *plan = machine->plan;
    const Op *op = &plan->ops[index];
    const Profile *profile = machine->profile;
    int returned = moment(index, RETURNED);
    double notice =
        profile->queue.notice + (plan->point.startup.wait == WAIT_BLOCK ? profile->host.wake : 0);
    bool blocking_launch = plan->point.startup.launch_blocking && index >= plan->captured_count &&
                           (op->action == DO_KERNEL || op->action == DO_GRAPH);
    bool pageable = is_pageable_copy(machine, index);
    if (op->action == DO_SYNC || op->action == DO_FINISH || blocking_launch ||
        (pageable && op->action == DO_D2H))
        queues_await(machine, returned, op->stream, notice);
    else if (pageable && !is_inline_upload(machine, index))
        return stage_upload(machine, index);
    for (int thread = 1; op->action == DO_GATHER && thread < plan->thread_count; thread++)
        agenda_after(&machine->agenda, returned, moment(machine->last_call[thread], RETURNED), 0);
    if (op->action != DO_FREE)
        return 0;
    double unmapping = unmap_cost(machine, index);
    for (int stream = DEFAULT_STREAM; stream <= plan->join_stream; stream++)
        agenda_after(&machine->agenda, returned, moment(machine->last_work[stream + 1], ENDED),
                     notice + profile->host.malloc + unmapping);
    return unmapping;
}

void host_call(Machine *machine, int op) {
    Action action = machine->plan->ops[op].action;
    double returns = machine->agenda.now + cost_of(machine, op);
    if (action_is_queued(action))
        queues_add(machine, op, returns);
    agenda_open(&machine->agenda, moment(op, RETURNED), returns + hold(machine, op));
}

// While a thread allocates or frees, the others' calls sleep.
static void call_next(Machine *machine, int thread, int index) {
    const Plan *plan = machine->plan;
    while (index < plan->op_count && plan->ops[index].thread != thread)
        index++;
    if (index == plan->op_count)
        return;
    const Op *op = &plan->ops[index];
    int unlocked = moment(machine->lock_holder, RETURNED);
    if (op->action != DO_CPU && unlocked != NONE && !machine->agenda.entries[unlocked].past)
        agenda_after(&machine->agenda, moment(index, CALLED), unlocked,
                     machine->profile->host.wake);
    machine->lock_holder = takes_the_lock(op) ? index : machine->lock_holder;
    machine->times[index].called = machine->agenda.now;
    agenda_open(&machine->agenda, moment(index, CALLED), machine->agenda.now);
}

void host_return(Machine *machine, int op) {
    call_next(machine, machine->plan->ops[op].thread, op + 1);
}

void host_start(Machine *machine) {
    const Plan *plan = machine->plan;
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        machine->last_call[op->thread] = i;
        if (!takes_the_lock(op) || machine->allocated[op->slot] > 0)
            continue;
        machine->allocated[op->slot] = work_of(machine, i)->bytes;
        if (op->action == DO_FREE) // allocated before the timing starts
            pages_changed(machine, machine->allocated[op->slot], +1);
    }
    for (int thread = 0; thread < plan->thread_count; thread++)
        call_next(machine, thread, 0);
}
