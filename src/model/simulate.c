#include "model/simulate.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "config/kinds.h"
#include "model/simulation.h"
#include "plan/fit.h"

enum { MOST_STREAMS_TRACKED = 140 };

// However short its blocks, they start and stamp their worker's record only so fast.
static void kernel_ended(void *context, const Grid *grid) {
    Simulation *sim = context;
    int op = (int)(grid - sim->grids);
    double least = (double)work_of(sim, op)->grid * sim->profile->queue.block_each;
    schedule_open(&sim->schedule, moment(op, ENDED), grid->times->start + least);
}

static int *list_of_none(int count) {
    int *list = NEW(int, count);
    for (int i = 0; i < count; i++)
        list[i] = NONE;
    return list;
}

static void simulation_open(Simulation *sim, const Plan *plan, const Profile *profile) {
    *sim = (Simulation){
        .plan = plan,
        .profile = profile,
        .schedule = schedule_new(plan->op_count * STAGE_COUNT),
        .times = NEW(OpTimes, plan->op_count),
        .allocated = NEW(int64_t, plan->allocation_count),
        .buffers_are_cached = (double)buffer_bytes(plan) <= profile->copy.cache_mib * MIB,
        .last_in_stream = list_of_none(plan->join_stream + 2),
        .last_work = list_of_none(plan->join_stream + 2),
        .recorded_by = list_of_none(plan->event_count),
        .grids = NEW(Grid, plan->op_count),
        .sms = sms_new(profile, plan->op_count, kernel_ended, sim),
        .lock_holder = NONE,
        .last_kernel_start = -INFINITY,
    };
}

static void simulation_close(Simulation *sim) {
    schedule_free(&sim->schedule);
    sms_free(sim->sms);
    void *lists[] = {sim->allocated, sim->last_in_stream, sim->last_work,        sim->recorded_by,
                     sim->grids,     sim->staged.ops,     sim->since_default.ops};
    for (int i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    for (int i = 0; i < ALL_ENGINES; i++)
        free(sim->engines[i].line.ops);
    for (int i = 0; i < QUEUE_KINDS * MOST_CONNECTIONS; i++)
        free(sim->queues[i / MOST_CONNECTIONS][i % MOST_CONNECTIONS].ops);
}

static void take_moment(Simulation *sim) {
    int taken = schedule_take(&sim->schedule);
    int op = taken / STAGE_COUNT;
    double now = sim->schedule.now;
    switch ((Stage)(taken % STAGE_COUNT)) {
    case CALLED:
        host_call(sim, op);
        break;
    case RETURNED:
        sim->times[op].returned = now;
        host_return(sim, op);
        break;
    case DISPATCHED:
        engines_dispatch(sim, op);
        break;
    case OFFERED:
        sms_submit(sim->sms, &sim->grids[op], now);
        break;
    default:
        sim->times[op].end = now;
        queues_end(sim, op);
    }
}

static void play(Simulation *sim) {
    host_start(sim);
    for (;;) {
        double blocks = sms_next_time(sim->sms);
        double copies = engines_next_time(sim);
        double next = fmin(schedule_next_time(&sim->schedule), fmin(blocks, copies));
        if (isinf(next))
            return;
        sim->schedule.now = next;
        if (next == blocks)
            sms_advance(sim->sms, next);
        else if (next == copies)
            engines_advance(sim, next);
        else
            take_moment(sim);
    }
}

// Timing starts at a gate's release, and a graph's call covers all that it issues.
static void frame(const Plan *plan, OpTimes *times) {
    if (plan->captured_count > 0)
        times[plan->captured_count].called = 0;
    double zero = plan->point.launch == LAUNCH_GATED ? times[plan->op_count - 2].called : 0;
    for (OpTimes *op = times; op < times + plan->op_count; op++)
        *op = (OpTimes){op->called - zero, op->returned - zero, op->start - zero, op->end - zero,
                        op->block_time};
}

// The driver tracks the streams that have work pending, in lists that grow and never shrink. A
// sample comes after others like it, so a first run finds how long they have become.
static int most_pending_streams(const Plan *plan, const Profile *profile) {
    Simulation sim;
    simulation_open(&sim, plan, profile);
    play(&sim);
    simulation_close(&sim);
    free(sim.times);
    return MIN(sim.most_busy_streams, MOST_STREAMS_TRACKED);
}

// NULL when the host never gets to its last call.
static OpTimes *times_of(const Plan *plan, const Profile *profile) {
    Simulation sim;
    simulation_open(&sim, plan, profile);
    sim.pending_streams = most_pending_streams(plan, profile);
    play(&sim);
    bool finished = sim.schedule.entries[moment(plan->op_count - 1, RETURNED)].past;
    simulation_close(&sim);
    if (!finished) {
        free(sim.times);
        return NULL;
    }
    frame(plan, sim.times);
    return sim.times;
}

static Alone time_alone_of(const Step *step, const Profile *profile) {
    Point point = {
        .streams = 1, .launch = LAUNCH_SERIAL, .work = step->work, .startup.connections = 1};
    SET_TEXT(point.steps, "%s", action_names[step->action]);
    Plan plan = plan_build(&point);
    OpTimes *times = must_exist(times_of(&plan, profile));
    Alone alone = {.time = times->end - times->start,
                   .block_time = times->block_time,
                   .footprint = footprint_of(&step->work)};
    alone.blocks_per_sm = blocks_that_fit(&profile->device, alone.footprint);
    free(times);
    plan_free(&plan);
    return alone;
}

static bool simulate_plan(const Plan *plan, const Profile *profile, Timeline *timeline,
                          Error *error) {
    OpTimes *times = times_of(plan, profile);
    if (!times)
        return FAIL(error, "the launch queue would fill behind the gate; use fewer streams or "
                           "steps, or more connections");
    AloneTimes alone_times = {0};
    for (int i = 0; i < plan->steps.count; i++)
        if (action_is_work(plan->steps.at[i].action))
            alone_times.steps[i] = time_alone_of(&plan->steps.at[i], profile);
    *timeline = layout_timeline(plan, &alone_times, times);
    free(times);
    return true;
}

bool model_covers(KindId kind, Error *error) {
    return (kinds[kind].planned && kind != KIND_OWN_KERNEL) ||
           FAIL(error, "the model does not cover kind = %s, which can only be measured on a GPU",
                kind_names[kind]);
}

// A chunk's kernel is arithmetic that fills the device for its length.
static void stand_in_for_data_kernels(Steps *steps, const Device *device) {
    for (Step *step = steps->at; step < steps->at + steps->count; step++)
        if (step->action == DO_KERNEL && step->work.kernel == KERNEL_DATA)
            step->work = (Work){KERNEL_COMPUTE, step->work.length, device->sms,
                                .block = device->threads_per_block};
}

bool simulate(const Point *point, const Profile *profile, Timeline *timeline, Error *error) {
    if (!model_covers((KindId)point->kind, error))
        return false;
    if (point->start == START_COLD)
        return FAIL(error,
                    "the model does not cover start = cold, as loading depends on the program");
    Plan plan = plan_build(point);
    stand_in_for_data_kernels(&plan.steps, &profile->device);
    bool ok =
        plan_fits(&plan, &profile->device, error) && simulate_plan(&plan, profile, timeline, error);
    plan_free(&plan);
    return ok;
}
