// What dispatched work does: kernels go to the SMs, and copies, memsets, timing events and host
// functions take turns on their engines.
#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "model/simulation.h"
#include "plan/blocking.h"
#include "plan/fit.h"

#define STAGING_CHUNK MIB
#define MOST_LOOKS_FORESEEN 8
#define STAYS_AWAKE_US 10.0
#define LIGHTEST_SLEEP_US 4.0
#define USUAL_SLEEP_US 100.0 // after which the profile's figure is measured
#define DEEPEST_SLEEP_US 500.0

static Gpu *gpu_of(const Simulation *sim, int op) {
    return &sim->gpus[stream_of(sim->plan, &sim->plan->ops[op])->device];
}

// Threads take turns at the driver's staging buffers.
double staging_us(const Simulation *sim, int op, int64_t bytes) {
    const Profile *profile = sim->profile;
    bool cached = sim->buffers_are_cached;
    double up = cached ? profile->copy.stage_up_cached : profile->copy.stage_up;
    double down = cached ? profile->copy.stage_down_cached : profile->copy.stage_down;
    int turns = sim->slowdowns ? sim->plan->thread_count : 1;
    return turns * transfer_us(bytes, sim->plan->ops[op].action == DO_H2D ? up : down);
}

static double link_us(const Simulation *sim, int op) {
    const Profile *profile = sim->profile;
    Action action = sim->plan->ops[op].action;
    int64_t bytes = action == DO_RESULT ? plan_result_bytes(sim->plan) : bytes_of(sim, op);
    return transfer_us(bytes, action == DO_H2D ? profile->copy.up : profile->copy.down);
}

static bool is_busy(const Engine *engine) {
    return engine->current < engine->line.count;
}

// Copies that are mostly bytes slow each other when they cross.
static double slowdown_of(const Simulation *sim, const Gpu *gpu, int index) {
    if (index > ENGINE_DOWN)
        return 1;
    for (const Engine *engine = gpu->engines; engine <= gpu->engines + ENGINE_DOWN; engine++)
        if (!is_busy(engine) ||
            link_us(sim, engine->line.ops[engine->current]) < sim->profile->copy.least)
            return 1;
    const Engine *engine = &gpu->engines[index];
    return sim->plan->ops[engine->line.ops[engine->current]].crossed ? 1
                                                                     : sim->profile->copy.crossing;
}

static double time_alone(const Simulation *sim, int index) {
    const Profile *profile = sim->profile;
    const Op *op = &sim->plan->ops[index];
    if (!isnan(op->recorded.duration))
        return op->recorded.duration;
    if (op->action == DO_MEMSET)
        return profile->queue.least_kernel +
               transfer_us(bytes_of(sim, index), profile->copy.memset);
    if (op->action == DO_D2H && op_is_pageable_copy(sim->plan, op))
        return profile->copy.least + staging_us(sim, index, bytes_of(sim, index));
    if (action_is_copy(op->action) || op->action == DO_RESULT)
        return profile->copy.least + link_us(sim, index);
    if (op->action == DO_HOST_FUNCTION)
        return ns_to_us(work_of(sim->plan, op)->length);
    return op->action == DO_EVENT ? profile->queue.timestamp : 0;
}

// The thread that runs host functions sleeps the more deeply, the longer it has had nothing to do.
static double time_to_begin(const Simulation *sim, const Gpu *gpu, const Engine *engine) {
    int op = engine->line.ops[engine->current];
    if (sim->plan->ops[op].action != DO_HOST_FUNCTION ||
        !isnan(sim->plan->ops[op].recorded.duration))
        return 0;
    double idle = gpu->engines_at - fmax(engine->idle_since, sim->times[op].called);
    if (engine->current > 0 && gpu->engines_at - engine->idle_since < STAYS_AWAKE_US)
        return sim->profile->queue.host_function_gap;
    return sim->profile->queue.to_host_function *
           sqrt(fmin(fmax(idle, LIGHTEST_SLEEP_US), DEEPEST_SLEEP_US) / USUAL_SLEEP_US);
}

static void begin_next(Simulation *sim, const Gpu *gpu, Engine *engine) {
    if (!is_busy(engine))
        return;
    int op = engine->line.ops[engine->current];
    double delay = time_to_begin(sim, gpu, engine);
    sim->times[op].start = gpu->engines_at + delay;
    engine->left = delay + time_alone(sim, op);
}

static double free_at(const Simulation *sim, const Gpu *gpu, int index) {
    const Engine *engine = &gpu->engines[index];
    return is_busy(engine) ? gpu->engines_at + engine->left * slowdown_of(sim, gpu, index)
                           : INFINITY;
}

// A tie goes to the lower number.
static void hold_match(Simulation *sim, int at) {
    int one = sim->soonest[2 * (size_t)at];
    int other = sim->soonest[2 * (size_t)at + 1];
    double ahead = next_end(&sim->gpus[one]) - next_end(&sim->gpus[other]);
    sim->soonest[at] = ahead < 0 ? one : ahead > 0 ? other : MIN(one, other);
}

static void note_next_end(Simulation *sim, const Gpu *gpu) {
    for (int at = (sim->plan->device_count + (int)(gpu - sim->gpus)) / 2; at > 0; at /= 2)
        hold_match(sim, at);
}

void engines_open_tournament(Simulation *sim) {
    int count = sim->plan->device_count;
    sim->soonest = NEW(int, 2 * (size_t)count + 2);
    for (int i = 0; i < count; i++)
        sim->soonest[count + i] = i;
    for (int at = count - 1; at > 0; at--)
        hold_match(sim, at);
}

static void find_next_end(Simulation *sim, Gpu *gpu) {
    gpu->next_engine_end = INFINITY;
    for (int i = 0; i < ALL_ENGINES; i++)
        gpu->next_engine_end = fmin(gpu->next_engine_end, free_at(sim, gpu, i));
    note_next_end(sim, gpu);
}

void engines_advance(Simulation *sim, Gpu *gpu, double now) {
    bool done[ALL_ENGINES];
    for (int i = 0; i < ALL_ENGINES; i++) {
        done[i] = free_at(sim, gpu, i) <= now;
        gpu->engines[i].left -= (now - gpu->engines_at) / slowdown_of(sim, gpu, i);
    }
    gpu->engines_at = now;
    for (Engine *engine = gpu->engines; engine < gpu->engines + ALL_ENGINES; engine++)
        if (done[engine - gpu->engines]) {
            int op = engine->line.ops[engine->current++];
            schedule_open(&sim->schedule, moment(op, ENDED), now);
            if (sim->behind && is_busy(engine))
                sim->behind[engine->line.ops[engine->current]] = op;
            engine->idle_since = now;
            begin_next(sim, gpu, engine);
        }
    find_next_end(sim, gpu);
}

// NONE for what waits for no engine.
static int engine_for(const Simulation *sim, const Op *op) {
    if (op->action == DO_EVENT || op->action == DO_HOST_FUNCTION)
        return op->action == DO_EVENT ? ENGINE_TIMESTAMP : ENGINE_HOST_FUNCTION;
    return op_engine(sim->plan, op, &sim->profile->device);
}

static void join_line(Simulation *sim, int index) {
    const Op *op = &sim->plan->ops[index];
    Gpu *gpu = gpu_of(sim, index);
    Engine *engine = &gpu->engines[engine_for(sim, op)];
    // A pageable upload's last piece goes once the call has staged it.
    if (op_is_pageable_copy(sim->plan, op) && isnan(op->recorded.duration))
        schedule_after(
            &sim->schedule, moment(index, ENDED), moment(index, RETURNED),
            transfer_us(MIN(bytes_of(sim, index), STAGING_CHUNK), sim->profile->copy.up));
    engines_advance(sim, gpu, sim->schedule.now);
    PUSH(engine->line.ops, engine->line.count, index);
    if (engine->current == engine->line.count - 1)
        begin_next(sim, gpu, engine);
    find_next_end(sim, gpu);
}

static void admit_kernels(Simulation *sim, Gpu *gpu) {
    while (gpu->admitted < gpu->outside.count && gpu->shares.count < MOST_SHARED) {
        int op = gpu->outside.ops[gpu->admitted++];
        shares_add(&gpu->shares, sim->plan, op, sim->plan->ops[op].recorded.duration,
                   sim->schedule.now);
    }
    shares_next_end(&gpu->shares, &gpu->next_kernel_end);
    note_next_end(sim, gpu);
}

static void run_recorded(Simulation *sim, int op) {
    Gpu *gpu = gpu_of(sim, op);
    PUSH(gpu->outside.ops, gpu->outside.count, op);
    admit_kernels(sim, gpu);
}

static void come_to_collective(Simulation *sim, int index) {
    const Op *op = &sim->plan->ops[index];
    Collective *collective = &sim->collectives[op->slot];
    collective->last = index;
    if (op->leaves_early)
        run_recorded(sim, index);
    else
        PUSH(collective->waiting.ops, collective->waiting.count, index);
    if (--collective->missing > 0)
        return;
    for (int i = 0; i < collective->waiting.count; i++)
        run_recorded(sim, collective->waiting.ops[i]);
}

static void run_on_sms(Simulation *sim, int index) {
    const Op *op = &sim->plan->ops[index];
    const Work *work = work_of(sim->plan, op);
    sim->grids[index] = (Grid){
        .kernel = (KernelId)work->kernel,
        .blocks = work->grid * sim->plan->workers_a_launch,
        .footprint = footprint_of(work),
        .length = fmax(ns_to_us(work->length), sim->profile->queue.least_kernel),
        .lead = lead_of(sim->plan, op),
        .waiting = op->dependent,
        .priority = stream_of(sim->plan, op)->priority,
        .apart = stream_of(sim->plan, op)->sms > 0,
        .times = &sim->times[index],
    };
    sms_submit(sim->sms, &sim->grids[index], sim->schedule.now);
    if (op->dependent)
        schedule_open(&sim->schedule, dependent_moment(sim, index, RELEASED), sim->schedule.now);
}

void engines_offer(Simulation *sim, int index) {
    const Op *op = &sim->plan->ops[index];
    if (isnan(op->recorded.duration))
        run_on_sms(sim, index);
    else if (op_collective(sim->plan, op) == NONE)
        run_recorded(sim, index);
    else
        come_to_collective(sim, index);
}

void engines_end_kernel(Simulation *sim, Gpu *gpu) {
    double now = 0;
    int place = shares_next_end(&gpu->shares, &now);
    for (int i = 0; sim->behind && i < gpu->shares.count; i++)
        if (gpu->shares.at[i].rate == 0)
            sim->behind[gpu->shares.at[i].op] = gpu->shares.at[place].op;
    schedule_open(&sim->schedule, moment(shares_remove(&gpu->shares, place, now).op, ENDED), now);
    admit_kernels(sim, gpu);
}

static void dispatch_kernel(Simulation *sim, int op) {
    Gpu *gpu = gpu_of(sim, op);
    gpu->last_kernel_start =
        MAX(sim->schedule.now, gpu->last_kernel_start + sim->profile->queue.start_each);
    schedule_open(&sim->schedule, moment(op, OFFERED), gpu->last_kernel_start);
}

// The copy engine looks at the join's events when the copy reaches it, and then only every so
// often. This is the look that finds them done.
static double next_look(const Simulation *sim) {
    double poll = sim->profile->copy.poll;
    double first = sim->first_look;
    double now = sim->schedule.now;
    if (sim->plan->gated || now - first > MOST_LOOKS_FORESEEN * poll) // any moment is as likely
        return now + poll / 2;
    return first + poll * fmax(0, ceil((now - first) / poll - 1e-9));
}

void engines_dispatch(Simulation *sim, int op) {
    const Plan *plan = sim->plan;
    Action action = plan->ops[op].action;
    double now = sim->schedule.now;
    sim->times[op].start = is_polled(sim, &plan->ops[op]) ? next_look(sim) : now;
    if (action == DO_GATE) // the release is the call before the last
        schedule_after(&sim->schedule, moment(op, ENDED), moment(plan->op_count - 2, RETURNED),
                       sim->profile->queue.gap);
    if (action == DO_KERNEL)
        dispatch_kernel(sim, op);
    else if (engine_for(sim, &plan->ops[op]) != NONE && !is_polled(sim, &plan->ops[op]))
        join_line(sim, op);
    else
        schedule_open(&sim->schedule, moment(op, ENDED),
                      sim->times[op].start + time_alone(sim, op));
}
