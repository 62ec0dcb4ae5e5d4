// Calibrates a point's kernels to their length, and times each step with the device to itself.
#include "experiment/cuda/round.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiment/config/build.h"
#include "experiment/config/kinds.h"
#include "experiment/cuda/host_code.h"
#include "experiment/cuda/own.h"
#include "experiment/cuda/sample.h"

#define REPEAT_FOR (3 * MILLISECOND)
#define PROBE_US 200.0
#define CLOSE_ENOUGH 0.002
enum { MOST_RUNS = 7, MOST_CORRECTIONS = 3 };

// One step as a plan of its own, ready to run.
typedef struct {
    Plan plan;
    AloneTimes alone_times;
    Resources resources;
    const Device *device;
} Stage;

// A piece of work, and its figures with the device to itself.
typedef struct {
    Action action;
    Work work;
    Alone alone;
} TimedWork;

static bool run_once(Stage *stage, Alone *alone, Error *error) {
    const Task *task = &stage->plan.tasks[0];
    if (task->action != DO_KERNEL)
        return take_event_sample(&stage->resources, (Enclosed){0, 1}, &alone->time, error);
    int64_t zero = 0;
    if (!take_sample(&stage->resources, &zero, error) ||
        !own_times_collect(&stage->resources, &(RawSample){.records = stage->resources.records}, 1,
                           error))
        return false;
    Stamps stamps = stamps_of(stage->resources.records, 1, task->work.grid, stage->device);
    alone->time = ns_to_us(stamps.end - stamps.start);
    alone->block_time = stamps.block_us;
    alone->mhz = stamps.mhz;
    return true;
}

static int compare_alone(const void *left, const void *right) {
    double a = ((const Alone *)left)->time;
    double b = ((const Alone *)right)->time;
    return (a > b) - (a < b);
}

// Leaves the middle one of a few runs in the stage.
static bool run_at(Stage *stage, uint64_t effort, Error *error) {
    Alone *alone = &stage->alone_times.of[0];
    alone->effort = effort;
    Alone runs[MOST_RUNS];
    int count = 0;
    for (int64_t until = now_ns() + REPEAT_FOR;
         count == 0 || (count < MOST_RUNS && now_ns() < until); count++) {
        runs[count] = *alone;
        if (!run_once(stage, &runs[count], error))
            return false;
    }
    qsort(runs, (size_t)count, sizeof *runs, compare_alone);
    *alone = runs[(count - 1) / 2];
    return true;
}

// Time is a straight line in effort: find its intercept and slope, then correct at the length
// itself.
static bool find_effort(Stage *stage, double length, Error *error) {
    const Alone *alone = &stage->alone_times.of[0];
    if (!run_at(stage, 0, error))
        return false;
    double intercept = alone->time;
    if (length <= intercept)
        return true;
    for (uint64_t effort = 16; alone->time < intercept + PROBE_US; effort *= 4)
        if (!run_at(stage, effort, error))
            return false;
    for (int i = 0; i < MOST_CORRECTIONS && alone->time > intercept; i++) {
        uint64_t effort = (uint64_t)llround((double)alone->effort * (length - intercept) /
                                            (alone->time - intercept));
        if (effort == alone->effort || fabs(alone->time / length - 1) < CLOSE_ENOUGH)
            break;
        if (!run_at(stage, effort, error))
            return false;
    }
    return true;
}

static bool perform(Stage *stage, const Alone *gauge, Error *error) {
    const Task *task = &stage->plan.tasks[0];
    Alone *alone = &stage->alone_times.of[0];
    *alone = (Alone){.block_time = NAN, .mhz = NAN};
    bool is_host_function = task->action == DO_KERNEL && is_host_code(&task->work);
    if (is_host_function && !host_code_inspect(&stage->resources, stage->device, alone, error))
        return false;
    Alone warm_up = *alone;
    if (!run_once(stage, &warm_up, error))
        return false;
    if (task->action != DO_KERNEL || is_host_function)
        return run_at(stage, 0, error);
    if (!kernel_inspect(&task->work, alone, error))
        return false;
    if (gauge || task->work.kernel == KERNEL_SPIN || kernel_is_own(task->work.kernel))
        return run_at(stage, gauge ? gauge->effort : (uint64_t)task->work.length, error);
    return find_effort(stage, ns_to_us(task->work.length), error);
}

static bool measure(TimedWork *known, const Alone *gauge, const Device *device, Error *error) {
    Stage stage = {.plan = plan_of_one_step(known->action, known->work), .device = device};
    Error later;
    bool ok = resources_open(&stage.resources, &stage.plan, &stage.alone_times, device, error) &&
              perform(&stage, gauge, error);
    ok = resources_close(&stage.resources, ok ? error : &later) && ok;
    plan_free(&stage.plan);
    known->alone = stage.alone_times.of[0];
    return ok;
}

// Remembered for the life of the process, so that every point of a sweep does the same work.
static bool recall(TimedWork *wanted, const Alone *gauge, const Device *device, Error *error) {
    static TimedWork *known;
    static int known_count;
    // A Work does not say which of the user's kernels it is, so those cannot be looked up.
    if (wanted->action == DO_KERNEL && kernel_is_own(wanted->work.kernel))
        return measure(wanted, NULL, device, error);
    for (int i = 0; i < known_count; i++)
        if (known[i].action == wanted->action &&
            memcmp(&known[i].work, &wanted->work, sizeof(Work)) == 0) {
            wanted->alone = known[i].alone;
            return true;
        }
    if (!measure(wanted, gauge, device, error))
        return false;
    PUSH(known, known_count, *wanted);
    return true;
}

// A kernel's effort is found in the shape for which `length` is meant, its gauge.
static bool measure_step(const Step *step, Work gauge_work, const Device *device, Alone *alone,
                         Error *error) {
    TimedWork whole = {.action = step->action, .work = step->work};
    TimedWork gauge = {.action = step->action, .work = gauge_work};
    bool has_gauge =
        step->action == DO_KERNEL && memcmp(&gauge.work, &whole.work, sizeof(Work)) != 0;
    bool ok = (!has_gauge || recall(&gauge, NULL, device, error)) &&
              recall(&whole, has_gauge ? &gauge.alone : NULL, device, error);
    *alone = whole.alone;
    return ok;
}

// One block; or for a pipeline, all the data in one chunk. The user's kernel has no length to meet.
static Work gauge_of(const Point *point, int step) {
    Point unchunked = *point;
    unchunked.chunks = has_own_work(point) ? point->chunks : 1;
    Work work = point_steps(&unchunked).at[step].work;
    work.grid = work.kernel < KERNEL_COUNT ? 1 : work.grid;
    return work;
}

static bool measure_bulk(const Step *step, const Device *device, Alone *alone, Error *error) {
    TimedWork bulk = {.action = step->action, .work = bulk_form(step->work)};
    if (!recall(&bulk, NULL, device, error))
        return false;
    alone->us_a_byte = bulk.alone.time / (double)bulk.work.bytes;
    return true;
}

bool measure_alone(const Point *point, const Device *device, AloneTimes *alone_times,
                   Error *error) {
    Steps steps = point_steps(point);
    alone_times->sms = device->sms;
    for (int i = 0; i < steps.count; i++) {
        const Step *step = &steps.at[i];
        if (!action_is_work(step->action))
            continue;
        bool needs_bulk = step->action != DO_KERNEL && kinds[point->kind].judged;
        if (!measure_step(step, gauge_of(point, i), device, &alone_times->of[i], error) ||
            (needs_bulk && !measure_bulk(step, device, &alone_times->of[i], error)))
            return false;
    }
    return true;
}
