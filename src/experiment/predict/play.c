// Plays one point through the model.
#include <math.h>

#include "base/alloc.h"
#include "experiment/config/build.h"
#include "experiment/config/kinds.h"
#include "experiment/predict/predictor.h"
#include "model/simulate.h"
#include "plan/fit.h"

static Alone time_alone(const Task *task, const Machine *machine) {
    Plan plan = plan_of_one_step(task->action, task->work);
    OpTimes *times = must_exist(simulate_plan(&plan, machine));
    Alone alone = {.time = times->end - times->start,
                   .block_time = times->block_time,
                   .footprint = footprint_of(&task->work)};
    alone.blocks_per_sm = blocks_that_fit(&machine->profile.device, alone.footprint);
    free(times);
    plan_free(&plan);
    return alone;
}

static double bulk_us_a_byte(const Task *task, const Machine *machine) {
    Task bulk = {task->action, .work = bulk_form(task->work)};
    return time_alone(&bulk, machine).time / (double)bulk.work.bytes;
}

// A chunk's kernel is arithmetic that fills the device for its length.
static Plan with_stand_ins(const Plan *plan, const Device *device) {
    Plan played = plan_copy(plan);
    for (Task *task = played.tasks; task < played.tasks + played.task_count; task++)
        if (task->action == DO_KERNEL && task->work.kernel == KERNEL_DATA)
            task->work = (Work){KERNEL_COMPUTE, task->work.length, device->sms,
                                .block = device->threads_per_block};
    return played;
}

// The timeline holds the work of `asked`, at the times that `played` takes.
static bool timeline_of(const Plan *asked, const Plan *played, const Profile *profile,
                        Timeline *timeline, Error *error) {
    Machine machine = machine_of(profile);
    OpTimes *times = simulate_plan(played, &machine);
    if (!times)
        return FAIL(error, "the launch queue would fill behind the gate; use fewer streams or "
                           "steps, or more connections");
    AloneTimes alone_times = {.sms = profile->device.sms};
    for (int i = 0; i < played->task_count; i++) {
        const Task *task = &played->tasks[i];
        if (!action_is_work(task->action))
            continue;
        alone_times.of[i] = time_alone(task, &machine);
        if (task->action != DO_KERNEL)
            alone_times.of[i].us_a_byte = bulk_us_a_byte(task, &machine);
    }
    *timeline = layout_timeline(asked, &alone_times, times);
    free(times);
    return true;
}

bool model_covers(const Point *point, Error *error) {
    const Kind *kind = &kinds[point->kind];
    return (kind->planned && !has_own_work(point)) ||
           FAIL(error, "the model does not cover kind = %s%s, which can only be measured on a GPU",
                kind->name, kind->planned && !kind->needs_own_work ? " with your own work" : "");
}

bool simulate(const Point *point, const Profile *profile, Timeline *timeline, Error *error) {
    if (!model_covers(point, error))
        return false;
    if (point->start == START_COLD)
        return FAIL(error,
                    "the model does not cover start = cold, as loading depends on the program");
    Plan plan = plan_build(point);
    Plan played = with_stand_ins(&plan, &profile->device);
    bool ok = plan_fits(&played, &profile->device, error) &&
              timeline_of(&plan, &played, profile, timeline, error);
    plan_free(&played);
    plan_free(&plan);
    return ok;
}

double predicted_wall(const Point *point, const Profile *profile) {
    Timeline timeline;
    Error why_not;
    if (!plan_is_possible(point, &why_not) || !simulate(point, profile, &timeline, &why_not))
        return NAN;
    double wall = timeline_wall(&timeline);
    timeline_free(&timeline);
    return wall;
}
