// The combinations of keys that no device can run.
#include "kernels.h"
#include "plan/plan.h"

#define SHORTEST_TO_WAIT_FOR (100 * MICROSECOND)

static bool holds_the_host(const Step *step) {
    Action action = step->action;
    return action == DO_SYNC || action == DO_MALLOC || action == DO_FREE || action == DO_CPU ||
           (action_is_copy(action) && step->work.host_memory == HOST_PAGEABLE);
}

static Label step_name(const Step *step) {
    bool pageable = action_is_copy(step->action) && step->work.host_memory == HOST_PAGEABLE;
    return label("%s%s", pageable ? "pageable " : "", action_names[step->action]);
}

static bool fits_a_graph(const Point *point, const Step *step, Error *error) {
    if (holds_the_host(step) || step->action == DO_QUERY)
        return FAIL(error, "a %s step needs the host, so it cannot go inside a graph",
                    step_name(step).text);
    if (step->target == ON_DEFAULT_STREAM || point->stream_kind == STREAM_DEFAULT)
        return FAIL(error, "the legacy default stream cannot be captured in a graph");
    return true;
}

static bool fits_behind_a_gate(const Point *point, const Step *step, Error *error) {
    if (holds_the_host(step))
        return FAIL(error, "a %s step needs the host, so it cannot be queued behind a gate",
                    step_name(step).text);
    if (point->startup.launch_blocking)
        return FAIL(error, "nothing can be queued behind a gate while launches block");
    if (point->start == START_COLD)
        return FAIL(error, "a cold start cannot be gated: loading a kernel waits for the gate");
    return true;
}

static bool can_be_fused(const Point *point, const Step *step, Error *error) {
    if (step->action != DO_KERNEL)
        return FAIL(error, "only kernels can be fused, not a %s step", step_name(step).text);
    if (step->work.kernel == KERNEL_OWN)
        return FAIL(error, "your own kernel cannot be fused, as each launch has its own arguments");
    if (step->target != ON_EVERY_STREAM)
        return FAIL(error, "a fused launch has no streams for a step with @ to choose from");
    if (blocks_in(step->work.grid, 1) * point->streams > INT32_MAX)
        return FAIL(error, "the fused grid is over the limit of %d blocks", INT32_MAX);
    return true;
}

static bool step_is_possible(const Point *point, const Step *step, Error *error) {
    if (step->target >= point->streams)
        return FAIL(error, "%s@%d needs %d streams or more, as streams count from 0",
                    action_names[step->action], step->target, step->target + 1);
    switch (point->launch) {
    case LAUNCH_GRAPH:
        return fits_a_graph(point, step, error);
    case LAUNCH_GATED:
        return fits_behind_a_gate(point, step, error);
    case LAUNCH_FUSED:
        return can_be_fused(point, step, error);
    default:
        return true;
    }
}

static bool has_step(const Steps *steps, Action action) {
    for (int i = 0; i < steps->count; i++)
        if (steps->at[i].action == action)
            return true;
    return false;
}

bool plan_is_possible(const Point *point, Error *error) {
    if (point->kind == KIND_TRACE)
        return FAIL(error, "a config cannot trace a program: use `streamlab trace -- PROGRAM`");
    if (point->kind == KIND_BLOCKING && point->work.length < SHORTEST_TO_WAIT_FOR)
        return FAIL(error, "a length under %s is too short to tell a wait from a slow call",
                    key_text(KEY_LENGTH, SHORTEST_TO_WAIT_FOR).text);
    if (point->kind == KIND_PIPELINE && point->work.bytes < point->chunks * DATA_ENTRY_BYTES)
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
