#include "cuda/solo.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "cuda/own_times.h"
#include "cuda/sample.h"
#include "cuda/stamps.h"

#define REPEAT_FOR (3 * MILLISECOND)
#define PROBE_US 200.0
#define CLOSE_ENOUGH 0.002
enum { MOST_RUNS = 7, MOST_CORRECTIONS = 3 };

// One step as a plan of its own, ready to run.
typedef struct {
    Plan plan;
    Solos solos;
    Rig rig;
    const Device *device;
} Stage;

typedef struct {
    Action action;
    Work work;
    Solo solo;
} Known;

static bool run_once(Stage *stage, Solo *solo, Error *error) {
    const Step *step = &stage->plan.steps.at[0];
    if (step->action != DO_KERNEL)
        return take_event_sample(&stage->rig, (Enclosed){0, 1}, &solo->alone, error);
    int64_t zero = 0;
    if (!take_sample(&stage->rig, &zero, error) ||
        !own_times_collect(&stage->rig, &(Raw){.records = stage->rig.records}, 1, error))
        return false;
    Stamps stamps = stamps_of(stage->rig.records, 1, step->work.grid, stage->device);
    solo->alone = ns_to_us(stamps.end - stamps.start);
    solo->block_alone = stamps.block_us;
    solo->mhz = stamps.mhz;
    return true;
}

static int compare_alone(const void *left, const void *right) {
    double a = ((const Solo *)left)->alone;
    double b = ((const Solo *)right)->alone;
    return (a > b) - (a < b);
}

// Leaves the middle one of a few runs in the stage.
static bool run_at(Stage *stage, uint64_t effort, Error *error) {
    Solo *solo = &stage->solos.steps[0];
    solo->effort = effort;
    Solo runs[MOST_RUNS];
    int count = 0;
    for (int64_t until = now_ns() + REPEAT_FOR;
         count == 0 || (count < MOST_RUNS && now_ns() < until); count++) {
        runs[count] = *solo;
        if (!run_once(stage, &runs[count], error))
            return false;
    }
    qsort(runs, (size_t)count, sizeof *runs, compare_alone);
    *solo = runs[(count - 1) / 2];
    return true;
}

// Time is a straight line in effort: find its foot and slope, then correct at the length itself.
static bool find_effort(Stage *stage, double length, Error *error) {
    const Solo *solo = &stage->solos.steps[0];
    if (!run_at(stage, 0, error))
        return false;
    double foot = solo->alone;
    if (length <= foot)
        return true;
    for (uint64_t effort = 16; solo->alone < foot + PROBE_US; effort *= 4)
        if (!run_at(stage, effort, error))
            return false;
    for (int i = 0; i < MOST_CORRECTIONS && solo->alone > foot; i++) {
        uint64_t effort =
            (uint64_t)llround((double)solo->effort * (length - foot) / (solo->alone - foot));
        if (effort == solo->effort || fabs(solo->alone / length - 1) < CLOSE_ENOUGH)
            break;
        if (!run_at(stage, effort, error))
            return false;
    }
    return true;
}

static bool perform(Stage *stage, const Solo *gauge, Error *error) {
    const Step *step = &stage->plan.steps.at[0];
    Solo *solo = &stage->solos.steps[0];
    *solo = (Solo){.block_alone = NAN, .mhz = NAN};
    Solo warm_up = *solo;
    if (!run_once(stage, &warm_up, error))
        return false;
    if (step->action != DO_KERNEL)
        return run_at(stage, 0, error);
    if (!kernel_inspect(&step->work, solo, error))
        return false;
    if (gauge || step->work.kernel == KERNEL_SPIN || step->work.kernel == KERNEL_OWN)
        return run_at(stage, gauge ? gauge->effort : (uint64_t)step->work.length, error);
    return find_effort(stage, ns_to_us(step->work.length), error);
}

static bool measure(Known *known, const Solo *gauge, const Device *device, Error *error) {
    Point point = {.streams = 1, .launch = LAUNCH_SERIAL, .work = known->work};
    SET_TEXT(point.steps, "%s", action_names[known->action]);
    Stage stage = {.plan = plan_build(&point), .device = device};
    Error later;
    bool ok = rig_open(&stage.rig, &stage.plan, &stage.solos, device, error) &&
              perform(&stage, gauge, error);
    ok = rig_close(&stage.rig, ok ? error : &later) && ok;
    plan_free(&stage.plan);
    known->solo = stage.solos.steps[0];
    return ok;
}

// Remembered for the life of the process, so that every point of a sweep does the same work.
static bool recall(Known *wanted, const Solo *gauge, const Device *device, Error *error) {
    static Known *known;
    static int known_count;
    if (wanted->work.kernel == KERNEL_OWN) // its work does not say which kernel it is
        return measure(wanted, NULL, device, error);
    for (int i = 0; i < known_count; i++)
        if (known[i].action == wanted->action &&
            memcmp(&known[i].work, &wanted->work, sizeof(Work)) == 0) {
            wanted->solo = known[i].solo;
            return true;
        }
    if (!measure(wanted, gauge, device, error))
        return false;
    PUSH(known, known_count, *wanted);
    return true;
}

// A kernel's effort is found in the shape for which `length` is meant, its gauge.
static bool measure_step(const Step *step, Work gauge_work, const Device *device, Solo *solo,
                         Error *error) {
    Known whole = {.action = step->action, .work = step->work};
    Known gauge = {.action = step->action, .work = gauge_work};
    bool has_gauge =
        step->action == DO_KERNEL && memcmp(&gauge.work, &whole.work, sizeof(Work)) != 0;
    bool ok = (!has_gauge || recall(&gauge, NULL, device, error)) &&
              recall(&whole, has_gauge ? &gauge.solo : NULL, device, error);
    *solo = whole.solo;
    return ok;
}

// One block; or for a pipeline, all the data in one chunk. The user's kernel has no length to meet.
static Work gauge_of(const Point *point, int step) {
    Point unchunked = *point;
    unchunked.chunks = 1;
    Work work = point_steps(&unchunked).at[step].work;
    work.grid = work.kernel < KERNEL_COUNT ? 1 : work.grid;
    return work;
}

bool measure_solos(const Point *point, const Device *device, Solos *solos, Error *error) {
    Steps steps = point_steps(point);
    for (int i = 0; i < steps.count; i++)
        if (action_is_work(steps.at[i].action) &&
            !measure_step(&steps.at[i], gauge_of(point, i), device, &solos->steps[i], error))
            return false;
    return true;
}
