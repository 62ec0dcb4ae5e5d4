// What dispatched work does: kernels go to the SMs, and copies, memsets and timing events take
// turns on their engines.
#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "model/machine.h"
#include "plan/fit.h"

#define LARGEST_INLINE_UPLOAD (24 * KIB) // these travel in the command itself
#define STAGING_CHUNK MIB

bool is_inline_upload(const Machine *machine, int op) {
    return machine->plan->ops[op].action == DO_H2D &&
           work_of(machine, op)->bytes <= LARGEST_INLINE_UPLOAD;
}

double staging_us(const Machine *machine, int op, int64_t bytes) {
    const Profile *profile = machine->profile;
    bool cached = machine->buffers_are_cached;
    if (machine->plan->ops[op].action == DO_H2D)
        return transfer_us(bytes, cached ? profile->copy.stage_up_cached : profile->copy.stage_up);
    return transfer_us(bytes, cached ? profile->copy.stage_down_cached : profile->copy.stage_down);
}

static double link_us(const Machine *machine, int op) {
    const Profile *profile = machine->profile;
    Action action = machine->plan->ops[op].action;
    int64_t bytes =
        action == DO_RESULT ? plan_result_bytes(machine->plan) : work_of(machine, op)->bytes;
    return transfer_us(bytes, action == DO_H2D ? profile->copy.up : profile->copy.down);
}

static bool is_busy(const Engine *engine) {
    return engine->current < engine->line.count;
}

// Copies that are mostly bytes slow each other when they cross.
static double slowdown_of(const Machine *machine, int index) {
    for (const Engine *engine = machine->engines; engine <= machine->engines + ENGINE_DOWN;
         engine++)
        if (!is_busy(engine) ||
            link_us(machine, engine->line.ops[engine->current]) < machine->profile->copy.least)
            return 1;
    return index <= ENGINE_DOWN ? machine->profile->copy.crossing : 1;
}

static double time_alone(const Machine *machine, int op) {
    const Profile *profile = machine->profile;
    Action action = machine->plan->ops[op].action;
    int64_t bytes = work_of(machine, op)->bytes;
    if (action == DO_MEMSET)
        return profile->queue.least_kernel + transfer_us(bytes, profile->copy.memset);
    if (action == DO_D2H && is_pageable_copy(machine, op))
        return profile->copy.least + staging_us(machine, op, bytes);
    if (action_is_copy(action) || action == DO_RESULT)
        return profile->copy.least + link_us(machine, op);
    return action == DO_EVENT ? profile->queue.timestamp : 0;
}

static void begin_next(Machine *machine, Engine *engine) {
    if (!is_busy(engine))
        return;
    int op = engine->line.ops[engine->current];
    machine->times[op].start = machine->engines_at;
    engine->left = time_alone(machine, op);
}

static double free_at(const Machine *machine, int index) {
    const Engine *engine = &machine->engines[index];
    return is_busy(engine) ? machine->engines_at + engine->left * slowdown_of(machine, index)
                           : INFINITY;
}

double engines_next_time(const Machine *machine) {
    double next = INFINITY;
    for (int i = 0; i < ALL_ENGINES; i++)
        next = fmin(next, free_at(machine, i));
    return next;
}

void engines_advance(Machine *machine, double now) {
    bool done[ALL_ENGINES];
    for (int i = 0; i < ALL_ENGINES; i++) {
        done[i] = free_at(machine, i) <= now;
        machine->engines[i].left -= (now - machine->engines_at) / slowdown_of(machine, i);
    }
    machine->engines_at = now;
    for (Engine *engine = machine->engines; engine < machine->engines + ALL_ENGINES; engine++)
        if (done[engine - machine->engines]) {
            agenda_open(&machine->agenda, moment(engine->line.ops[engine->current++], ENDED), now);
            begin_next(machine, engine);
        }
}

// NONE for what waits for no engine. A pageable download goes at the host's pace.
static int engine_for(const Machine *machine, int op) {
    Action action = machine->plan->ops[op].action;
    if (is_inline_upload(machine, op) || (action == DO_D2H && is_pageable_copy(machine, op)))
        return NONE;
    return action == DO_EVENT ? ENGINE_TIMESTAMP : engine_of(&machine->profile->device, action);
}

static void join_line(Machine *machine, Engine *engine, int op) {
    if (is_pageable_copy(machine, op)) // its last piece goes once the call has staged it
        agenda_after(&machine->agenda, moment(op, ENDED), moment(op, RETURNED),
                     transfer_us(MIN(work_of(machine, op)->bytes, STAGING_CHUNK),
                                 machine->profile->copy.up));
    engines_advance(machine, machine->agenda.now);
    PUSH(engine->line.ops, engine->line.count, op);
    if (engine->current == engine->line.count - 1)
        begin_next(machine, engine);
}

static void dispatch_kernel(Machine *machine, int op) {
    const Work *work = work_of(machine, op);
    machine->grids[op] = (Grid){
        .kernel = (KernelId)work->kernel,
        .blocks = work->grid * machine->plan->workers_a_launch,
        .footprint = footprint_of(work),
        .length = fmax(ns_to_us(work->length), machine->profile->queue.least_kernel),
        .times = &machine->times[op],
    };
    machine->last_kernel_start =
        fmax(machine->agenda.now, machine->last_kernel_start + machine->profile->queue.start_each);
    agenda_open(&machine->agenda, moment(op, OFFERED), machine->last_kernel_start);
}

void engines_dispatch(Machine *machine, int op) {
    const Plan *plan = machine->plan;
    Action action = plan->ops[op].action;
    double now = machine->agenda.now;
    machine->times[op].start = now;
    if (action == DO_GATE) // the release is the call before the last
        agenda_after(&machine->agenda, moment(op, ENDED), moment(plan->op_count - 2, RETURNED),
                     machine->profile->queue.gap);
    if (action == DO_KERNEL)
        dispatch_kernel(machine, op);
    else if (engine_for(machine, op) != NONE)
        join_line(machine, &machine->engines[engine_for(machine, op)], op);
    else
        agenda_open(&machine->agenda, moment(op, ENDED), now + time_alone(machine, op));
}
