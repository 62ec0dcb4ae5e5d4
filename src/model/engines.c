// What dispatched work does: kernels go to the SMs, and copies, memsets and timing events take
// turns on their engines.
#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "model/simulation.h"
#include "plan/fit.h"

#define LARGEST_INLINE_UPLOAD (24 * KIB) // these travel in the command itself
#define STAGING_CHUNK MIB

bool is_inline_upload(const Simulation *sim, int op) {
    return sim->plan->ops[op].action == DO_H2D && work_of(sim, op)->bytes <= LARGEST_INLINE_UPLOAD;
}

double staging_us(const Simulation *sim, int op, int64_t bytes) {
    const Profile *profile = sim->profile;
    bool cached = sim->buffers_are_cached;
    if (sim->plan->ops[op].action == DO_H2D)
        return transfer_us(bytes, cached ? profile->copy.stage_up_cached : profile->copy.stage_up);
    return transfer_us(bytes, cached ? profile->copy.stage_down_cached : profile->copy.stage_down);
}

static double link_us(const Simulation *sim, int op) {
    const Profile *profile = sim->profile;
    Action action = sim->plan->ops[op].action;
    int64_t bytes = action == DO_RESULT ? plan_result_bytes(sim->plan) : work_of(sim, op)->bytes;
    return transfer_us(bytes, action == DO_H2D ? profile->copy.up : profile->copy.down);
}

static bool is_busy(const Engine *engine) {
    return engine->current < engine->line.count;
}

// Copies that are mostly bytes slow each other when they cross.
static double slowdown_of(const Simulation *sim, int index) {
    for (const Engine *engine = sim->engines; engine <= sim->engines + ENGINE_DOWN; engine++)
        if (!is_busy(engine) ||
            link_us(sim, engine->line.ops[engine->current]) < sim->profile->copy.least)
            return 1;
    return index <= ENGINE_DOWN ? sim->profile->copy.crossing : 1;
}

static double time_alone(const Simulation *sim, int op) {
    const Profile *profile = sim->profile;
    Action action = sim->plan->ops[op].action;
    int64_t bytes = work_of(sim, op)->bytes;
    if (action == DO_MEMSET)
        return profile->queue.least_kernel + transfer_us(bytes, profile->copy.memset);
    if (action == DO_D2H && is_pageable_copy(sim, op))
        return profile->copy.least + staging_us(sim, op, bytes);
    if (action_is_copy(action) || action == DO_RESULT)
        return profile->copy.least + link_us(sim, op);
    return action == DO_EVENT ? profile->queue.timestamp : 0;
}

static void begin_next(Simulation *sim, Engine *engine) {
    if (!is_busy(engine))
        return;
    int op = engine->line.ops[engine->current];
    sim->times[op].start = sim->engines_at;
    engine->left = time_alone(sim, op);
}

static double free_at(const Simulation *sim, int index) {
    const Engine *engine = &sim->engines[index];
    return is_busy(engine) ? sim->engines_at + engine->left * slowdown_of(sim, index) : INFINITY;
}

double engines_next_time(const Simulation *sim) {
    double next = INFINITY;
    for (int i = 0; i < ALL_ENGINES; i++)
        next = fmin(next, free_at(sim, i));
    return next;
}

void engines_advance(Simulation *sim, double now) {
    bool done[ALL_ENGINES];
    for (int i = 0; i < ALL_ENGINES; i++) {
        done[i] = free_at(sim, i) <= now;
        sim->engines[i].left -= (now - sim->engines_at) / slowdown_of(sim, i);
    }
    sim->engines_at = now;
    for (Engine *engine = sim->engines; engine < sim->engines + ALL_ENGINES; engine++)
        if (done[engine - sim->engines]) {
            schedule_open(&sim->schedule, moment(engine->line.ops[engine->current++], ENDED), now);
            begin_next(sim, engine);
        }
}

// NONE for what waits for no engine. A pageable download goes at the host's pace.
static int engine_for(const Simulation *sim, int op) {
    Action action = sim->plan->ops[op].action;
    if (is_inline_upload(sim, op) || (action == DO_D2H && is_pageable_copy(sim, op)))
        return NONE;
    return action == DO_EVENT ? ENGINE_TIMESTAMP : engine_of(&sim->profile->device, action);
}

static void join_line(Simulation *sim, Engine *engine, int op) {
    if (is_pageable_copy(sim, op)) // its last piece goes once the call has staged it
        schedule_after(
            &sim->schedule, moment(op, ENDED), moment(op, RETURNED),
            transfer_us(MIN(work_of(sim, op)->bytes, STAGING_CHUNK), sim->profile->copy.up));
    engines_advance(sim, sim->schedule.now);
    PUSH(engine->line.ops, engine->line.count, op);
    if (engine->current == engine->line.count - 1)
        begin_next(sim, engine);
}

static void dispatch_kernel(Simulation *sim, int op) {
    const Work *work = work_of(sim, op);
    sim->grids[op] = (Grid){
        .kernel = (KernelId)work->kernel,
        .blocks = work->grid * sim->plan->workers_a_launch,
        .footprint = footprint_of(work),
        .length = fmax(ns_to_us(work->length), sim->profile->queue.least_kernel),
        .times = &sim->times[op],
    };
    sim->last_kernel_start =
        fmax(sim->schedule.now, sim->last_kernel_start + sim->profile->queue.start_each);
    schedule_open(&sim->schedule, moment(op, OFFERED), sim->last_kernel_start);
}

void engines_dispatch(Simulation *sim, int op) {
    const Plan *plan = sim->plan;
    Action action = plan->ops[op].action;
    double now = sim->schedule.now;
    sim->times[op].start = now;
    if (action == DO_GATE) // the release is the call before the last
        schedule_after(&sim->schedule, moment(op, ENDED), moment(plan->op_count - 2, RETURNED),
                       sim->profile->queue.gap);
    if (action == DO_KERNEL)
        dispatch_kernel(sim, op);
    else if (engine_for(sim, op) != NONE)
        join_line(sim, &sim->engines[engine_for(sim, op)], op);
    else
        schedule_open(&sim->schedule, moment(op, ENDED), now + time_alone(sim, op));
}
