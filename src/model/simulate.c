#include "model/simulate.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "config/rules.h"
#include "model/machine.h"
#include "plan/fit.h"

enum { MOST_STREAMS_TRACKED = 140 };

// However short its blocks, they start and stamp their worker's record only so fast.
static void kernel_ended(void *context, const Grid *grid) {
    Machine *machine = context;
    int op = (int)(grid - machine->grids);
    double least = (double)work_of(machine, op)->grid * machine->profile->queue.block_each;
    agenda_open(&machine->agenda, moment(op, ENDED), grid->times->start + least);
}

static int *list_of_none(int count) {
    int *list = NEW(int, count);
    for (int i = 0; i < count; i++)
        list[i] = NONE;
    return list;
}

static void machine_open(Machine *machine, const Plan *plan, const Profile *profile) {
    *machine = (Machine){
        .plan = plan,
        .profile = profile,
        .agenda = agenda_new(plan->op_count * STAGE_COUNT),
        .times = NEW(OpTimes, plan->op_count),
        .allocated = NEW(int64_t, plan->allocation_count),
        .buffers_are_cached = (double)buffer_bytes(plan) <= profile->copy.cache_mib * MIB,
        .last_in_stream = list_of_none(plan->join_stream + 2),
        .last_work = list_of_none(plan->join_stream + 2),
        .recorded_by = list_of_none(plan->event_count),
        .grids = NEW(Grid, plan->op_count),
        .sms = sms_new(profile, plan->op_count, kernel_ended, machine),
        .lock_holder = NONE,
        .last_kernel_start = -INFINITY,
    };
}

static void machine_close(Machine *machine) {
    agenda_free(&machine->agenda);
    sms_free(machine->sms);
    void *lists[] = {machine->allocated,        machine->last_in_stream, machine->last_work,
                     machine->recorded_by,      machine->grids,          machine->staged.ops,
                     machine->since_default.ops};
    for (int i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
    for (int i = 0; i < ALL_ENGINES; i++)
        free(machine->engines[i].line.ops);
    for (int i = 0; i < QUEUE_KINDS * MOST_CONNECTIONS; i++)
        free(machine->queues[i / MOST_CONNECTIONS][i % MOST_CONNECTIONS].ops);
}

static void take_moment(Machine *machine) {
    int taken = agenda_take(&machine->agenda);
    int op = taken / STAGE_COUNT;
    double now = machine->agenda.now;
    switch ((Stage)(taken % STAGE_COUNT)) {
    case CALLED:
        host_call(machine, op);
        break;
    case RETURNED:
        machine->times[op].returned = now;
        host_return(machine, op);
        break;
    case DISPATCHED:
        engines_dispatch(machine, op);
        break;
    case OFFERED:
        sms_submit(machine->sms, &machine->grids[op], now);
        break;
    default:
        machine->times[op].end = now;
        queues_end(machine, op);
    }
}

static void play(Machine *machine) {
    host_start(machine);
    for (;;) {
        double blocks = sms_next_time(machine->sms);
        double copies = engines_next_time(machine);
        double next = fmin(agenda_next_time(&machine->agenda), fmin(blocks, copies));
        if (isinf(next))
            return;
        machine->agenda.now = next;
        if (next == blocks)
            sms_advance(machine->sms, next);
        else if (next == copies)
            engines_advance(machine, next);
        else
            take_moment(machine);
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
static int crowd_of(const Plan *plan, const Profile *profile) {
    Machine machine;
    machine_open(&machine, plan, profile);
    play(&machine);
    machine_close(&machine);
    free(machine.times);
    return MIN(machine.most_busy_streams, MOST_STREAMS_TRACKED);
}

// NULL when the host never gets to its last call.
static OpTimes *times_of(const Plan *plan, const Profile *profile) {
    Machine machine;
    machine_open(&machine, plan, profile);
    machine.crowd = crowd_of(plan, profile);
    play(&machine);
    bool finished = machine.agenda.entries[moment(plan->op_count - 1, RETURNED)].past;
    machine_close(&machine);
    if (!finished) {
        free(machine.times);
        return NULL;
    }
    frame(plan, machine.times);
    return machine.times;
}

static Solo solo_of(const Step *step, const Profile *profile) {
    Point point = {
        .streams = 1, .launch = LAUNCH_SERIAL, .work = step->work, .startup.connections = 1};
    SET_TEXT(point.steps, "%s", action_names[step->action]);
    Plan plan = plan_build(&point);
    OpTimes *times = must_exist(times_of(&plan, profile));
    Solo solo = {.alone = times->end - times->start,
                 .block_alone = times->block_time,
                 .footprint = footprint_of(&step->work)};
    solo.blocks_per_sm = blocks_that_fit(&profile->device, solo.footprint);
    free(times);
    plan_free(&plan);
    return solo;
}

static bool simulate_plan(const Plan *plan, const Profile *profile, Timeline *timeline,
                          Error *error) {
    OpTimes *times = times_of(plan, profile);
    if (!times)
        return FAIL(error, "the launch queue would fill behind the gate; use fewer streams or "
                           "steps, or more connections");
    Solos solos = {0};
    for (int i = 0; i < plan->steps.count; i++)
        if (action_is_work(plan->steps.at[i].action))
            solos.steps[i] = solo_of(&plan->steps.at[i], profile);
    *timeline = layout_timeline(plan, &solos, times);
    free(times);
    return true;
}

bool model_covers(KindId kind, Error *error) {
    return (kind_rules[kind].planned && kind != KIND_OWN_KERNEL) ||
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
