// The host's threads: what each call costs, and what it waits for. A recorded call costs what it
// did in the recording, and any other what the profile says.
#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "model/crowding.h"
#include "model/simulation.h"
#include "plan/blocking.h"

enum { MOST_STREAMS_FELT = 512 };                                  // by a launch
enum { FEWEST_STREAMS_SEARCHED = 24, MOST_STREAMS_SEARCHED = 64 }; // by the pool
#define PAGE_BYTES (2 * MIB)
#define LARGEST_SMALL_ALLOCATION MIB
#define LARGEST_UNSTAGED (64 * KIB) // a smaller upload needs none of the few large buffers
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

static bool is_blocking(const Simulation *sim, const Op *op) {
    return sim->plan->streams[plan_has_workers(sim->plan) ? 0 : op->stream].kind !=
           STREAM_NONBLOCKING;
}

static double blocking_wait_cost(const Simulation *sim, const Op *op) {
    return is_blocking(sim, op) * sim->profile->host.blocking_wait_each * sim->pending_streams;
}

// Launching a graph goes through its branches much as calls would, but more cheaply.
static double cost_in_graph(const Simulation *sim, const Op *op, Edges edges) {
    const Profile *profile = sim->profile;
    if (op->action == DO_WAIT && op->stream == sim->plan->join_stream)
        return profile->host.graph_join + blocking_wait_cost(sim, op);
    if (action_is_copy(op->action) || op->action == DO_EVENT || op->action == DO_HOST_FUNCTION)
        return profile->host.graph_copy;
    if (plan_has_workers(sim->plan) && is_small_memset(sim->plan, op))
        return profile->host.memset;
    return action_is_work(op->action) && edges.last_work == NONE ? profile->host.graph_branch : 0;
}

static double wait_cost(const Simulation *sim, const Op *op, Edges edges) {
    bool pending = false;
    for (int i = 0; i < edges.count; i++)
        pending |= edges.at[i].kind == EDGE_EVENT && !has_come(sim, edges.at[i].earlier, ENDED);
    return sim->profile->host.wait + pending * sim->profile->host.wait_each * sim->pending_streams +
           blocking_wait_cost(sim, op);
}

static double cost_alone(Simulation *sim, int index, Edges edges) {
    const Profile *profile = sim->profile;
    const Op *op = &sim->plan->ops[index];
    switch (op->action) {
    case DO_KERNEL:
    case DO_GATE:
        return profile->host.launch + is_blocking(sim, op) * profile->host.blocking_launch +
               profile->host.launch_each * sim->pending_streams +
               op->dependent * profile->host.dependent_launch +
               profile->host.launch_each_stream *
                   MIN(MAX(0, sim->plan->join_stream - USUAL_STREAMS), MOST_STREAMS_FELT);
    case DO_H2D:
    case DO_D2H:
    case DO_RESULT:
        return profile->host.copy;
    case DO_MEMSET:
        return is_small_memset(sim->plan, op) ? profile->host.memset : profile->host.launch;
    case DO_EVENT:
        return profile->host.event;
    case DO_RECORD:
        return profile->host.record;
    case DO_WAIT:
    case DO_JOIN:
        return wait_cost(sim, op, edges);
    case DO_QUERY:
        return profile->host.query;
    case DO_SYNC:
    case DO_FINISH:
        return profile->host.sync;
    case DO_MALLOC:
        return malloc_cost(sim, index);
    case DO_FREE:
        return profile->host.malloc;
    case DO_HOST_FUNCTION:
        return profile->host.host_function;
    case DO_MALLOC_ASYNC:
        return profile->host.malloc_async + profile->host.malloc_async_each *
                                                MIN(sim->allocating_streams, MOST_STREAMS_SEARCHED);
    case DO_FREE_ASYNC:
        return profile->host.free_async;
    case DO_GRAPH:
        return profile->host.graph;
    default:
        return 0;
    }
}

// A recorded call's time includes any wait for that lock.
static bool takes_the_lock(const Op *op) {
    return (op->action == DO_MALLOC || op->action == DO_FREE) && isnan(op->recorded.call) &&
           !op->never_waits;
}

static double cost_of(Simulation *sim, int index, Edges edges) {
    const Plan *plan = sim->plan;
    const Op *op = &plan->ops[index];
    if (!isnan(op->recorded.call))
        return op->recorded.call;
    if (op->captured)
        return cost_in_graph(sim, op, edges);
    if (op->action == DO_CPU)
        return ns_to_us(work_of(plan, op)->length);
    bool contends = (op->worker != NONE || op->action == DO_RECORD) && !takes_the_lock(op);
    double tracking = sim->uses_pool && op_is_queued(op) && !actions[op->action].pooled
                          ? sim->profile->host.pool_tracking
                          : 0;
    return (cost_alone(sim, index, edges) + tracking) *
           (contends && sim->slowdowns ? sim->slowdowns[index] : 1);
}

// The call copies into the driver's staging buffers, and waits when it has run out of them.
static double stage_upload(Simulation *sim, int op) {
    int64_t bytes = bytes_of(sim, op);
    Line *staged = &sim->staged;
    float recorded = sim->plan->ops[op].recorded.tail;
    if (!isnan(recorded) || bytes > STAGING_BYTES)
        schedule_after(&sim->schedule, moment(op, RETURNED), moment(op, DISPATCHED),
                       recorded_or(recorded, staging_us(sim, op, bytes - STAGING_BYTES)));
    if (!isnan(recorded))
        return 0;
    if (bytes <= LARGEST_UNSTAGED)
        return staging_us(sim, op, bytes);
    if (staged->count >= STAGING_BUFFERS)
        schedule_after(&sim->schedule, moment(op, RETURNED),
                       moment(staged->ops[staged->count - STAGING_BUFFERS], ENDED),
                       staging_us(sim, op, bytes));
    PUSH(staged->ops, staged->count, op);
    return staging_us(sim, op, bytes);
}

// States what a call waits for, and returns the time that it takes besides its cost.
static double hold(Simulation *sim, int index, Edges edges) {
    const Plan *plan = sim->plan;
    const Op *op = &plan->ops[index];
    const Profile *profile = sim->profile;
    int returned = moment(index, RETURNED);
    if (op_host_wait(plan, op) == WAITS_FOR_STAGING)
        return stage_upload(sim, index);
    for (int thread = 1; op->action == DO_GATHER && thread < plan->thread_count; thread++)
        schedule_after(&sim->schedule, returned, moment(sim->last_call[thread], RETURNED), 0);
    bool frees = op->action == DO_FREE && takes_the_lock(op);
    double unmapping = frees ? unmap_cost(sim, index) : 0;
    double tail =
        profile->queue.notice + (plan->startup.wait == WAIT_BLOCK ? profile->host.wake : 0);
    tail = recorded_or(op->recorded.tail, tail + frees * profile->host.malloc + unmapping);
    for (int i = 0; i < edges.count; i++)
        if (edges.at[i].kind == EDGE_HOST_WAIT)
            schedule_after(&sim->schedule, returned, moment(edges.at[i].earlier, ENDED), tail);
    return unmapping;
}

// With many streams, the pool looks at the others that it has given memory to.
static void note_for_the_pool(Simulation *sim, const Op *op) {
    bool is_new = op->action == DO_MALLOC_ASYNC && !sim->has_allocated[op->stream] &&
                  sim->plan->join_stream >= FEWEST_STREAMS_SEARCHED;
    sim->has_allocated[op->stream] |= is_new;
    sim->allocating_streams = op->action == DO_FREE ? 0 : sim->allocating_streams + is_new;
}

void host_call(Simulation *sim, int op) {
    Edges edges = order_issue(sim->order, op);
    if (!plan_has_workers(sim->plan)) // a config's call includes any wait for the driver's lock
        sim->times[op].called = sim->schedule.now;
    double returns = sim->schedule.now + cost_of(sim, op, edges);
    if (sim->issuing)
        sim->issuing[op] = (float)(returns - sim->schedule.now);
    note_for_the_pool(sim, &sim->plan->ops[op]);
    if (op_is_queued(&sim->plan->ops[op]))
        queues_add(sim, op, edges, returns);
    schedule_open(&sim->schedule, moment(op, RETURNED), returns + hold(sim, op, edges));
}

// A thread that waits behind a free sleeps through the device's work, and is woken meanwhile.
static double handover_us(const Simulation *sim) {
    return sim->plan->ops[sim->lock_holder].action == DO_FREE ? 0 : sim->profile->host.wake;
}

// While a thread allocates or frees, the others' calls sleep.
void host_go_to(Simulation *sim, int index) {
    if (index == NONE)
        return;
    const Op *op = &sim->plan->ops[index];
    int called = moment(index, CALLED);
    if (op->action != DO_CPU && sim->lock_holder != NONE &&
        !has_come(sim, sim->lock_holder, RETURNED))
        schedule_after(&sim->schedule, called, moment(sim->lock_holder, RETURNED),
                       handover_us(sim));
    sim->lock_holder = takes_the_lock(op) ? index : sim->lock_holder;
    sim->times[index].called = sim->schedule.now;
    schedule_after(&sim->schedule, called, moment(op->woken_by, RETURNED), op->recorded.gap);
    schedule_open(&sim->schedule, called,
                  sim->schedule.now + (op->woken_by == NONE ? op->recorded.gap : 0));
}

static void note_allocations(Simulation *sim) {
    const Plan *plan = sim->plan;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        sim->uses_pool |= actions[op->action].pooled;
        sim->graph_has_memset |= op->captured && is_small_memset(plan, op);
        if (!takes_the_lock(op) || sim->allocated[op->slot] > 0)
            continue;
        sim->allocated[op->slot] = work_of(plan, op)->bytes;
        if (op->action == DO_FREE) // allocated before the timing starts
            pages_changed(sim, sim->allocated[op->slot], +1);
    }
}

void host_start(Simulation *sim) {
    const Plan *plan = sim->plan;
    note_allocations(sim);
    sim->slowdowns = slowdowns_by_threads(plan, sim->profile);
    int *first_call = list_of_none(plan->thread_count);
    for (int i = plan->op_count - 1; i >= 0; i--) {
        int thread = plan->ops[i].thread;
        sim->last_call[thread] = first_call[thread] == NONE ? i : sim->last_call[thread];
        sim->next_call[i] = first_call[thread];
        first_call[thread] = i;
    }
    for (int thread = 0; thread < plan->thread_count; thread++)
        host_go_to(sim, first_call[thread]);
    free(first_call);
}
