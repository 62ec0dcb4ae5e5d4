// The combinations of keys that no device can run.
#include "base/alloc.h"
#include "config/build.h"
#include "config/kinds.h"
#include "config/launch.h"
#include "config/turns.h"
#include "kernels.h"

#define SHORTEST_TO_WAIT_FOR (100 * MICROSECOND)

static bool step_is_possible(const Point *point, const Step *step, Error *error) {
    if (step->target >= point->streams)
        return FAIL(error, "%s@%d needs %d streams or more, as streams count from 0",
                    step_name_of(step->action), step->target, step->target + 1);
    return !launch_of(point)->accepts || launch_of(point)->accepts(point, step, error);
}

static int64_t workers_on(const Point *point, const Step *step) {
    return step->target < 0 ? point_worker_count(point) : 1;
}

// A wait is one call for each signal that it waits for.
static bool waits_are_possible(const Point *point, const Steps *steps, Error *error) {
    int64_t operations = point_worker_count(point) * (int64_t)steps->count;
    for (const Step *wait = steps->at; wait < steps->at + steps->count; wait++) {
        int64_t signals = 0;
        for (const Step *signal = steps->at; signal < steps->at + steps->count; signal++)
            signals += step_answers(signal, wait) ? workers_on(point, signal) : 0;
        if (wait->action == DO_WAIT && signals == 0)
            return FAIL(error, "wait(%s) has no signal: no step is signal(%s)", wait->name,
                        wait->name);
        operations += signals > 1 ? (signals - 1) * workers_on(point, wait) : 0;
    }
    if (operations * point->repeat > MOST_OPERATIONS)
        return FAIL(error, "streams, steps and repeat come to %ld operations, over the limit of %d",
                    (long)(operations * point->repeat), MOST_OPERATIONS);
    Turns turns = {0};
    bool ok = !has_step(steps, DO_WAIT) ||
              turns_of(point, steps, point_worker_count(point), &turns, error);
    free(turns.at);
    return ok;
}

static bool control_is_possible(const Point *point, KeyId id, Error *error) {
    int stream = control_stream(point_get(point, id));
    Description setting = point_describe(point, KEY_BIT(id));
    if (stream == NONE || (idle_keys(point) & KEY_BIT(id)))
        return true;
    if (stream >= point->streams)
        return FAIL(error, "%.60s needs %d streams or more, as streams count from 0", setting.text,
                    stream + 1);
    if (id == KEY_WATCH)
        return !launch_of(point)->fused ||
               FAIL(error, "a fused launch has no stream of its own to watch");
    return point_creates_streams(point) ||
           FAIL(error, "%.60s needs streams that are created, and a default stream is not",
                setting.text);
}

static bool controls_are_possible(const Point *point, const Steps *steps, Error *error) {
    int watched = control_stream(point->watch);
    bool has_work = watched == NONE;
    for (const Step *step = steps->at; step < steps->at + steps->count; step++) {
        has_work |= step_runs_on(step, watched) && action_occupies_stream(step->action);
        if (step->target == ON_DEFAULT_STREAM && point_has_partition(point))
            return FAIL(
                error,
                "the default stream is in neither partition, so sms cannot go with @default");
    }
    if (point->stream_kind == STREAM_PER_THREAD && kinds[point->kind].own_kernel &&
        launch_of(point)->threads)
        return FAIL(error, "your own kernel cannot be timed in several threads' default streams");
    return control_is_possible(point, KEY_PRIORITY, error) &&
           control_is_possible(point, KEY_SMS, error) &&
           control_is_possible(point, KEY_WATCH, error) &&
           (has_work || FAIL(error, "watch=%d: no step gives that stream any work", watched));
}

bool plan_is_possible(const Point *point, Error *error) {
    if (kinds[point->kind].recorded)
        return FAIL(error, "a config cannot trace a program: use `streamlab trace -- PROGRAM`");
    if (point->kind == KIND_BLOCKING && point->work.length < SHORTEST_TO_WAIT_FOR)
        return FAIL(error, "a length under %s is too short to tell a wait from a slow call",
                    key_text(KEY_LENGTH, SHORTEST_TO_WAIT_FOR).text);
    if (kinds[point->kind].chunked && point->work.bytes < point->chunks * DATA_ENTRY_BYTES)
        return FAIL(error, "each chunk needs %d bytes or more", DATA_ENTRY_BYTES);
    if (point->argument_bytes & (point->argument_bytes - 1))
        return FAIL(error, "argument_bytes must be a power of two");
    Steps steps = point_steps(point);
    if (point->kind == KIND_CPU_OVERLAP &&
        !(has_step(&steps, DO_KERNEL) && has_step(&steps, DO_CPU)))
        return FAIL(error, "kind = cpu-overlap needs a kernel step and a cpu step");
    for (int i = 0; i < steps.count; i++)
        if (!step_is_possible(point, &steps.at[i], error))
            return false;
    return controls_are_possible(point, &steps, error) && waits_are_possible(point, &steps, error);
}
