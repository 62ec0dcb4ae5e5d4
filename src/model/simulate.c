#include "model/simulate.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "model/simulation.h"
#include "plan/fit.h"

enum { MOST_STREAMS_TRACKED = 140 };

Machine machine_of(const Profile *profile) {
    return (Machine){*profile, .delays = delays_of(profile)};
}

// However short its blocks, they start and stamp their worker's record only so fast. The stamps of
// the last blocks are still on their way when those end.
static void kernel_ended(void *context, const Grid *grid) {
    Simulation *sim = context;
    int op = (int)(grid - sim->grids);
    int64_t blocks = work_of(sim->plan, &sim->plan->ops[op])->grid;
    double each = sim->profile->queue.block_each;
    double last_blocks =
        (double)MIN(blocks, (int64_t)grid->blocks_per_sm * sim->profile->device.sms);
    grid->times->end = fmax(grid->times->start + (double)blocks * each, sim->schedule.now);
    schedule_open(&sim->schedule, moment(op, ENDED),
                  fmax(grid->times->end, sim->schedule.now + last_blocks * each / 2));
}

static void kernel_placed(void *context, const Grid *grid) {
    Simulation *sim = context;
    if (sim->plan->dependent_launch)
        schedule_open(&sim->schedule, dependent_moment(sim, (int)(grid - sim->grids), PLACED),
                      sim->schedule.now);
}

static void simulation_open(Simulation *sim, const Plan *plan, const Machine *machine) {
    const Profile *profile = &machine->profile;
    *sim = (Simulation){
        plan,
        profile,
        &machine->delays,
        schedule_new(plan->op_count * (STAGE_COUNT + plan->dependent_launch * DEPENDENT_STAGES)),
        order_new(plan),
        .times = NEW(OpTimes, plan->op_count),
        .next_call = NEW(int, plan->op_count),
        .last_call = NEW(int, plan->thread_count),
        .lock_holder = NONE,
        .allocated = NEW(int64_t, plan->allocation_count),
        .pending_work = list_of_none(plan->stream_count),
        .has_allocated = NEW(bool, plan->stream_count),
        .queues = NEW(Line, plan->context_count * QUEUES_A_CONTEXT),
        .gpus = NEW(Gpu, plan->device_count),
        .collectives = NEW(Collective, plan->collective_count),
    };
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count && plan->collective_count; op++)
        if (op_collective(plan, op) != NONE)
            sim->collectives[op->slot].missing++;
    for (int i = 0; i < plan->device_count; i++)
        sim->gpus[i] = (Gpu){.next_engine_end = INFINITY,
                             .shares = {&profile->device, machine->endless_room,
                                        .endless_throughput = machine->endless_throughput},
                             .next_kernel_end = INFINITY,
                             .last_kernel_start = -INFINITY};
    engines_open_tournament(sim);
    if (!plan_has_workers(plan))
        return;
    sim->buffers_are_cached = (double)buffer_bytes(plan) <= profile->copy.cache_mib * MIB;
    sim->grids = NEW(Grid, plan->op_count);
    sim->sms = sms_new(profile, plan, (GridEvents){kernel_placed, kernel_ended, sim});
}

// It leaves the times.
static void simulation_close(Simulation *sim) {
    schedule_free(&sim->schedule);
    order_free(sim->order);
    if (sim->sms)
        sms_free(sim->sms);
    for (Gpu *gpu = sim->gpus; gpu < sim->gpus + sim->plan->device_count; gpu++) {
        shares_free(&gpu->shares);
        free(gpu->outside.ops);
        for (int i = 0; i < ALL_ENGINES; i++)
            free(gpu->engines[i].line.ops);
    }
    for (int i = 0; i < sim->plan->context_count * QUEUES_A_CONTEXT; i++)
        free(sim->queues[i].ops);
    for (int i = 0; i < sim->plan->collective_count; i++)
        free(sim->collectives[i].waiting.ops);
    void *lists[] = {sim->collectives, sim->soonest,   sim->slowdowns,  sim->next_call,
                     sim->last_call,   sim->allocated, sim->staged.ops, sim->pending_work,
                     sim->queues,      sim->gpus,      sim->grids,      sim->has_allocated,
                     sim->behind,      sim->issuing};
    for (int i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
}

static void take_moment(Simulation *sim) {
    int taken = schedule_take(&sim->schedule);
    int dependent = taken - dependent_moment(sim, 0, PLACED);
    if (dependent >= 0) {
        if (dependent % DEPENDENT_STAGES == RELEASED)
            sms_release(sim->sms, &sim->grids[dependent / DEPENDENT_STAGES], sim->schedule.now);
        return;
    }
    int op = taken / STAGE_COUNT;
    double now = sim->schedule.now;
    switch ((Stage)(taken % STAGE_COUNT)) {
    case CALLED:
        host_call(sim, op);
        break;
    case RETURNED:
        sim->times[op].returned = now;
        host_go_to(sim, sim->next_call[op]);
        break;
    case DISPATCHED:
        engines_dispatch(sim, op);
        break;
    case OFFERED:
        engines_offer(sim, op);
        break;
    default:
        if (!sim->grids || sim->plan->ops[op].action != DO_KERNEL)
            sim->times[op].end = now;
        queues_end(sim, op);
    }
}

// Takes whatever comes next. False once nothing does.
static bool take_step(Simulation *sim) {
    Gpu *first = &sim->gpus[sim->soonest[1]];
    double blocks = sim->sms ? sms_next_time(sim->sms) : first->next_kernel_end;
    double on_device = MIN(blocks, first->next_engine_end);
    double on_schedule = schedule_next_time(&sim->schedule);
    double next = MIN(on_schedule, on_device);
    if (isinf(next))
        return false;
    sim->schedule.now = next;
    if (next == blocks && sim->sms)
        sms_advance(sim->sms, next);
    else if (next == blocks)
        engines_end_kernel(sim, first);
    else if (next == on_device)
        engines_advance(sim, first, next);
    else
        take_moment(sim);
    return true;
}

// Returns whether every call returned, and all of a recording's work ended.
static bool play(Simulation *sim) {
    host_start(sim);
    while (take_step(sim)) {
    }
    for (int i = 0; i < sim->plan->op_count; i++)
        if (!has_come(sim, i, RETURNED) ||
            (!plan_has_workers(sim->plan) && op_is_queued(&sim->plan->ops[i]) &&
             !has_come(sim, i, ENDED)))
            return false;
    return true;
}

// Timing starts at a gate's release, and a graph's call covers all that it issues.
static void frame(const Plan *plan, OpTimes *times) {
    if (plan->captured_count > 0)
        times[plan->captured_count].called = 0;
    double zero = plan->gated ? times[plan->op_count - 2].called : 0;
    for (OpTimes *op = times; zero != 0 && op < times + plan->op_count; op++)
        *op = (OpTimes){op->called - zero, op->returned - zero, op->start - zero, op->end - zero,
                        op->block_time};
}

// The driver tracks the streams that have work pending, in lists that grow and never shrink. A
// sample comes after others like it, so a first run finds how long they have become.
static int most_pending_streams(const Plan *plan, const Machine *machine) {
    Simulation sim;
    simulation_open(&sim, plan, machine);
    play(&sim);
    simulation_close(&sim);
    free(sim.times);
    return MIN(sim.most_busy_streams, MOST_STREAMS_TRACKED);
}

OpTimes *simulate_plan(const Plan *plan, const Machine *machine) {
    Simulation sim;
    simulation_open(&sim, plan, machine);
    sim.pending_streams = plan_has_workers(plan) ? most_pending_streams(plan, machine) : 0;
    bool finished = play(&sim);
    simulation_close(&sim);
    if (!finished) {
        free(sim.times);
        return NULL;
    }
    frame(plan, sim.times);
    return sim.times;
}

double replay(const Plan *plan, const Machine *machine) {
    OpTimes *times = simulate_plan(plan, machine);
    double end = times ? plan_end(plan, times) : NAN;
    free(times);
    return end;
}

Legs critical_legs(const Plan *plan, const Machine *machine, OpTimes **times) {
    Simulation sim;
    simulation_open(&sim, plan, machine);
    sim.schedule.reasons = list_of_none(plan->op_count * STAGE_COUNT);
    sim.behind = list_of_none(plan->op_count);
    sim.issuing = NEW(float, plan->op_count);
    bool finished = play(&sim);
    Legs path = finished ? walk_path(&sim) : (Legs){.end = NAN};
    simulation_close(&sim);
    if (times)
        *times = finished ? sim.times : NULL;
    if (!times || !finished)
        free(sim.times);
    return path;
}
