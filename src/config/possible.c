// The combinations of keys that no device can run.
#include "config/build.h"
#include "config/kinds.h"
#include "config/launch.h"
#include "kernels.h"

#define SHORTEST_TO_WAIT_FOR (100 * MICROSECOND)

static bool step_is_possible(const Point *point, const Step *step, Error *error) {
    if (step->target >= point->streams)
        return FAIL(error, "%s@%d needs %d streams or more, as streams count from 0",
                    actions[step->action].name, step->target, step->target + 1);
    return !launch_of(point)->accepts || launch_of(point)->accepts(point, step, error);
}

static bool has_step(const Steps *steps, Action action) {
    for (int i = 0; i < steps->count; i++)
        if (steps->at[i].action == action)
            return true;
    return false;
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
    return true;
}
