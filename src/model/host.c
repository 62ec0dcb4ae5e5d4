// The host's threads: what each call costs, and what it waits for.
#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "model/simulation.h"

#define PAGE_BYTES (2 * MIB)
#define LARGEST_SMALL_ALLOCATION MIB
#define LARGEST_SMALL_MEMSET (4 * KIB)
#define STAGING_BYTES (2 * MIB)

// Small allocations share pages, the first of which is already mapped. Returns the bytes to map or
// unmap.
static int64_t pages_changed(Simulation *sim, int64_t bytes, int sign) {
    if (bytes > LARGEST_SMALL_ALLOCATION)
        return bytes;
    int64_t before = sim->small_bytes / PAGE_BYTES;
    sim->small_bytes += sign * bytes;
    return sim->small_bytes / PAGE_BYTES != before ? PAGE_BYTES : 0;
}

static double malloc_cost(Simulation *sim, int op) {
    int64_t bytes = sim->allocated[sim->plan->ops[op].slot];
    return sim->profile->host.malloc + (pages_changed(sim, bytes, +1) ? sim->profile->host.map : 0);
}

static double unmap_cost(Simulation *sim, int op) {
    int64_t unmapped = pages_changed(sim, sim->allocated[sim->plan->ops[op].slot], -1);
    return unmapped ? sim->profile->host.unmap +
                          sim->profile->host.unmap_each_mib * (double)unmapped / MIB
                    : 0;
}

static bool is_blocking(const Simulation *sim) {
    return sim->plan->point.stream_kind != STREAM_NONBLOCKING;
}

static double blocking_wait_cost(const Simulation *sim) {
    return is_blocking(sim) * sim->profile->host.blocking_wait_each * sim->pending_streams;
}

// Launching a graph goes through its branches much as calls would, but more cheaply.
static double cost_in_graph(const Simulation *sim, const Op *op) {
    const Profile *profile = sim->profile;
    if (op->action == DO_WAIT && op->stream == sim->plan->join_stream)
        return profile->host.graph_join + blocking_wait_cost(sim);
    if (action_is_copy(op->action) || op->action == DO_EVENT)
        return profile->host.graph_copy;
    return action_is_work(op->action) && sim->last_work[op->stream + 1] == NONE
               ? profile->host.graph_branch
               : 0;
}

static double wait_cost(const Simulation *sim, const Op *op) {
    bool pending = !sim->schedule.entries[moment(sim->recorded_by[op->slot], ENDED)].past;
    return sim->profile->host.wait + pending * sim->profile->host.wait_each * sim->pending_streams +
           blocking_wait_cost(sim);
}

static double cost_alone(Simulation *sim, int op) {
    const Profile *profile = sim->profile;
    switch (sim->plan->ops[op].action) {
    case DO_KERNEL:
    case DO_GATE:
        return profile->host.launch + is_blocking(sim) * profile->host.blocking_launch +
               profile->host.launch_each * sim->pending_streams;
    case DO_H2D:
    case DO_D2H:
    case DO_RESULT:
        return profile->host.copy;
    case DO_MEMSET:
        return work_of(sim, op)->bytes > LARGEST_SMALL_MEMSET ? profile->host.launch
                                                              : profile->host.memset;
    case DO_EVENT:
        return profile->host.event;
    case DO_RECORD:
        return profile->host.record;
    case DO_WAIT:
        return wait_cost(sim, &sim->plan->ops[op]);
    case DO_QUERY:
        return profile->host.query;
    case DO_SYNC:
    case DO_FINISH:
        return profile->host.sync;
    case DO_MALLOC:
        return malloc_cost(sim, op);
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

static double cost_of(Simulation *sim, int index) {
    const Plan *plan = sim->plan;
    const Op *op = &plan->ops[index];
    if (index < plan->captured_count)
        return cost_in_graph(sim, op);
    if (op->action == DO_CPU)
        return ns_to_us(work_of(sim, index)->length);
    bool crowded = (op->step != NONE || op->action == DO_RECORD) && !takes_the_lock(op);
    return cost_alone(sim, index) *
           (1 + crowded * sim->profile->host.thread_pending_costs * (plan->thread_count - 1));
}

// The call copies into the driver's staging buffers, and waits when it has run out of them.
static double stage_upload(Simulation *sim, int op) {
    int64_t bytes = work_of(sim, op)->bytes;
    Line *staged = &sim->staged;
    if (bytes > STAGING_BYTES)
        schedule_after(&sim->schedule, moment(op, RETURNED), moment(op, DISPATCHED),
                       staging_us(sim, op, bytes - STAGING_BYTES));
    if (staged->count >= STAGING_BUFFERS)
        schedule_after(&sim->schedule, moment(op, RETURNED),
                       moment(staged->ops[staged->count - STAGING_BUFFERS], ENDED),
                       staging_us(sim, op, bytes));
    PUSH(staged->ops, staged->count, op);
    return staging_us(sim, op, bytes);
}

// States what a call waits for, and returns the time that it takes besides its cost.
static double hold(Simulation *sim, int index) {
    const Plan *plan = sim->plan;
    const Op *op = &plan->ops[index];
    const Profile *profile = sim->profile;
    int returned = moment(index, RETURNED);
    double notice =
        profile->queue.notice + (plan->point.startup.wait == WAIT_BLOCK ? profile->host.wake : 0);
    bool blocking_launch = plan->point.startup.launch_blocking && index >= plan->captured_count &&
                           (op->action == DO_KERNEL || op->action == DO_GRAPH);
    bool pageable = is_pageable_copy(sim, index);
    if (op->action == DO_SYNC || op->action == DO_FINISH || blocking_launch ||
        (pageable && op->action == DO_D2H))
        queues_await(sim, returned, op->stream, notice);
    else if (pageable && !is_inline_upload(sim, index))
        return stage_upload(sim, index);
    for (int thread = 1; op->action == DO_GATHER && thread < plan->thread_count; thread++)
        schedule_after(&sim->schedule, returned, moment(sim->last_call[thread], RETURNED), 0);
    if (op->action != DO_FREE)
        return 0;
    double unmapping = unmap_cost(sim, index);
    for (int stream = DEFAULT_STREAM; stream <= plan->join_stream; stream++)
        schedule_after(&sim->schedule, returned, moment(sim->last_work[stream + 1], ENDED),
                       notice + profile->host.malloc + unmapping);
    return unmapping;
}

void host_call(Simulation *sim, int op) {
    Action action = sim->plan->ops[op].action;
    double returns = sim->schedule.now + cost_of(sim, op);
    if (action_is_queued(action))
        queues_add(sim, op, returns);
    schedule_open(&sim->schedule, moment(op, RETURNED), returns + hold(sim, op));
}

// While a thread allocates or frees, the others' calls sleep.
static void call_next(Simulation *sim, int thread, int index) {
    const Plan *plan = sim->plan;
    while (index < plan->op_count && plan->ops[index].thread != thread)
        index++;
    if (index == plan->op_count)
        return;
    const Op *op = &plan->ops[index];
    int unlocked = moment(sim->lock_holder, RETURNED);
    if (op->action != DO_CPU && unlocked != NONE && !sim->schedule.entries[unlocked].past)
        schedule_after(&sim->schedule, moment(index, CALLED), unlocked, sim->profile->host.wake);
    sim->lock_holder = takes_the_lock(op) ? index : sim->lock_holder;
    sim->times[index].called = sim->schedule.now;
    schedule_open(&sim->schedule, moment(index, CALLED), sim->schedule.now);
}

void host_return(Simulation *sim, int op) {
    call_next(sim, sim->plan->ops[op].thread, op + 1);
}

void host_start(Simulation *sim) {
    const Plan *plan = sim->plan;
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        sim->last_call[op->thread] = i;
        if (!takes_the_lock(op) || sim->allocated[op->slot] > 0)
            continue;
        sim->allocated[op->slot] = work_of(sim, i)->bytes;
        if (op->action == DO_FREE) // allocated before the timing starts
            pages_changed(sim, sim->allocated[op->slot], +1);
    }
    for (int thread = 0; thread < plan->thread_count; thread++)
        call_next(sim, thread, 0);
}
