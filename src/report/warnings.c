// Reasons not to trust the numbers.
#include "report/prose.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiment/config/kinds.h"
#include "experiment/config/steps.h"

#define THROTTLE_PERCENT 3.0
#define TIMER_STEPS_A_KERNEL 20.0
#define LENGTH_TOLERANCE 0.03
#define SHORTEST_EXACT_US 5.0

// Each check fails, saying why, on a row that deserves the warning.
typedef bool Check(const Row *row, const Device *device, Error *warning);

static bool launches_return(const Row *row, const Device *device, Error *warning) {
    (void)device;
    return !row->point.startup.launch_blocking ||
           FAIL(warning,
                "CUDA_LAUNCH_BLOCKING is set, so no two kernels from a thread can overlap");
}

static bool clock_is_steady(const Row *row, const Device *device, Error *warning) {
    (void)device;
    double change = row->figures.clock_change;
    return !(fabs(change) > THROTTLE_PERCENT) ||
           FAIL(warning,
                "the GPU's clock %s by %.0f%% after calibration, so kernels changed length",
                change < 0 ? "throttled" : "rose", fabs(change));
}

static bool timer_is_fine_enough(const Row *row, const Device *device, Error *warning) {
    Steps steps = point_steps(&row->point);
    for (const Step *step = steps.at; step < steps.at + steps.count; step++) {
        double length = ns_to_us(step->work.length);
        if (row->source == SOURCE_MEASURED && kinds[row->point.kind].planned &&
            step->action == DO_KERNEL && length > 0 &&
            length < TIMER_STEPS_A_KERNEL * device->timer_step_us)
            return FAIL(warning,
                        "the GPU's timer moves in steps of %.3g us, too coarse for kernels of %s",
                        device->timer_step_us, key_text(KEY_LENGTH, step->work.length).text);
    }
    return true;
}

static bool length_is_met(const Row *row, const Device *device, Error *warning) {
    (void)device;
    Steps steps = point_steps(&row->point);
    const Step *step = steps.at;
    while (step < steps.at + steps.count - 1 && step->action != DO_KERNEL)
        step++;
    double length = ns_to_us(step->work.length);
    bool missed = fabs(row->figures.kernel - length) > fmax(1, LENGTH_TOLERANCE * length);
    return !missed || row->source != SOURCE_MEASURED || step->work.grid != 1 ||
           length < SHORTEST_EXACT_US ||
           FAIL(warning,
                "a kernel meant to last %s took %s alone; is something else using the GPU?",
                about_time(length).text, about_time(row->figures.kernel).text);
}

static void warn_once(Document *out, const char *lead, const Results *results, Check *check) {
    Error first;
    Error other;
    int count = 0;
    for (const Row *row = results->rows; row < results->rows + results->row_count; row++)
        count +=
            row_has_figures(row) && !check(row, &results->meta.device, count ? &other : &first);
    if (count > 0)
        say(out, 0, "%s%s%s", lead,
            results->row_count > 1 ? label("at %d of %d points, ", count, results->row_count).text
                                   : "",
            first.text)
            ->style = "warning";
}

void tell_run_warnings(Document *out, const char *lead, const Results *results) {
    Check *const checks[] = {launches_return, clock_is_steady, timer_is_fine_enough, length_is_met};
    for (int i = 0; i < COUNT_OF(checks); i++)
        warn_once(out, lead, results, checks[i]);
    if (results_are_unfinished(results))
        say(out, 0, "%sthe run stopped after %d of its %d point%s", lead, results->row_count,
            results->meta.points, plural(results->meta.points))
            ->style = "warning";
}
