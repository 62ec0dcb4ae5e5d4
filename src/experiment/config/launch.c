#include "experiment/config/launch.h"

#include "base/alloc.h"
#include "plan/blocking.h"

// Whatever its size, a pageable copy may need the host to stage it.
static bool holds_the_host(const Step *step) {
    return actions[step->action].needs_host ||
           host_wait_of(step->action, (HostMemory)step->work.host_memory, INT64_MAX) !=
               WAITS_FOR_NOTHING;
}

static Label step_name(const Step *step) {
    bool pageable = action_is_copy(step->action) && step->work.host_memory == HOST_PAGEABLE;
    return label("%s%s", pageable ? "pageable " : "", step_name_of(step->action));
}

// A graph can be launched again only if it frees all that it allocates, and nothing else.
static bool pool_is_balanced(const Point *point) {
    Steps steps = point_steps(point);
    int held = 0;
    for (int worker = 0; held == 0 && worker < point->streams; worker++)
        for (const Step *step = steps.at; held >= 0 && step < steps.at + steps.count; step++)
            held += step_runs_on(step, worker) * actions[step->action].allocates;
    return held == 0;
}

static bool fits_a_graph(const Point *point, const Step *step, Error *error) {
    if (holds_the_host(step) || step->action == DO_QUERY)
        return FAIL(error, "a %s step needs the host, so it cannot go inside a graph",
                    step_name(step).text);
    if (actions[step->action].pooled && !pool_is_balanced(point))
        return FAIL(
            error, "in a graph, each malloc_async needs a free_async after it in the same streams");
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
    if (kernel_is_own(step->work.kernel))
        return FAIL(error, "your own kernel cannot be fused, as each launch has its own arguments");
    if (step->target != ON_EVERY_STREAM)
        return FAIL(error, "a fused launch has no streams for a step with @ to choose from");
    if (blocks_in(step->work.grid, 1) * point->streams > INT32_MAX)
        return FAIL(error, "the fused grid is over the limit of %d blocks", INT32_MAX);
    return true;
}

const LaunchMode launch_modes[] = {
    [LAUNCH_STREAMS] = {.name = "streams"},
    [LAUNCH_SERIAL] = {"serial", .one_stream = true},
    [LAUNCH_GATED] = {"gated", fits_behind_a_gate, .gated = true},
    [LAUNCH_GRAPH] = {"graph", fits_a_graph, .graph = true},
    [LAUNCH_THREADS] = {"threads", .threads = true},
    [LAUNCH_FUSED] = {"fused", can_be_fused, .fused = true},
    {0},
};
ONE_ROW_EACH(launch_modes, LAUNCH_COUNT);
