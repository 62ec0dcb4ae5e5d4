// The combinations of keys that no device can run.
#include "base/alloc.h"
#include "experiment/config/build.h"
#include "experiment/config/chunks.h"
#include "experiment/config/kinds.h"
#include "experiment/config/launch.h"
#include "experiment/config/shape.h"
#include "experiment/config/turns.h"
#include "kernels.h"
#include "plan/blocking.h"

#define SHORTEST_TO_WAIT_FOR (100 * MICROSECOND)

// Clusters must tile the grid. A grid that is given for each SM is tried once the GPU is known.
static bool shape_is_possible(const Work *work, Error *error) {
    enum { DEEPEST_BLOCK = 64 };
    Extent grid = extent_of(work->grid, work->grid_sides);
    Extent cluster = extent_of(work->cluster, work->cluster_sides);
    if (work->block_sides.z > DEEPEST_BLOCK)
        return FAIL(error, "a block's third side can be %d at most", DEEPEST_BLOCK);
    return work->grid > PER_SM || extent_divides(cluster, grid) ||
           FAIL(error,
                "clusters of %s do not divide a grid of %s: each side must be a multiple of the "
                "cluster's",
                shape_text(shape_value(work->cluster, work->cluster_sides)).text,
                shape_text(shape_value(work->grid, work->grid_sides)).text);
}

static bool suits_own_kernels(const Point *point, const Step *step, Error *error) {
    const Work *work = &step->work;
    if (work->grid >= CHUNK_GRID)
        return FAIL(error, "a grid that follows count needs kind = pipeline");
    if (step->is_other && point->kind != KIND_SIDE_BY_SIDE)
        return FAIL(error, "the step other needs a second kernel, which other_function names");
    if (work->buffer > 0 && !has_own_work(point))
        return FAIL(error, "buffer needs a kernel of your own, which file names");
    if (work->buffer > 0 && work->bytes == 0)
        return FAIL(
            error, "%s(buffer=%ld): the %skernel has no buffer as its argument %ld, counted from 1",
            step_word(step), (long)work->buffer, work->kernel == KERNEL_OTHER ? "other " : "",
            (long)work->buffer);
    if (work->buffer > 0 && (step->overrides & KEY_BIT(KEY_BYTES)))
        return FAIL(error, "a copy of a buffer moves all of it, so it takes no bytes");
    if (kernel_is_own(work->kernel))
        return shape_is_possible(work, error);
    return !(step->overrides & OWN_SHAPE_KEYS) ||
           FAIL(error, "cluster and cooperative need a kernel of your own, which file names");
}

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
    for (int worker = 0; worker < point->streams; worker++) {
        int held = 0;
        for (const Step *step = steps.at; held >= 0 && step < steps.at + steps.count; step++)
            if (step_runs_on(step, worker))
                held += actions[step->action].allocates;
        if (held != 0)
            return false;
    }
    return true;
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

static bool step_is_possible(const Point *point, const Step *step, Error *error) {
    if (step->target >= point->streams)
        return FAIL(error, "%s@%d needs %d streams or more, as streams count from 0",
                    step_word(step), step->target, step->target + 1);
    const LaunchMode *launch = launch_of(point);
    return suits_own_kernels(point, step, error) &&
           (!launch->gated || fits_behind_a_gate(point, step, error)) &&
           (!launch->graph || fits_a_graph(point, step, error)) &&
           (!launch->fused || can_be_fused(point, step, error));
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
    if (point->stream_kind == STREAM_PER_THREAD && has_own_work(point) && launch_of(point)->threads)
        return FAIL(error, "your own kernel cannot be timed in several threads' default streams");
    if (point->start == START_COLD && has_own_work(point) && launch_of(point)->threads)
        return FAIL(error, "a cold start of your own work cannot be timed in several threads");
    return control_is_possible(point, KEY_PRIORITY, error) &&
           control_is_possible(point, KEY_SMS, error) &&
           control_is_possible(point, KEY_WATCH, error) &&
           (has_work || FAIL(error, "watch=%d: no step gives that stream any work", watched));
}

static bool launches(const Steps *steps, KernelId kernel) {
    for (int i = 0; i < steps->count; i++)
        if (step_launches(&steps->at[i], kernel))
            return true;
    return false;
}

bool plan_is_possible(const Point *point, Error *error) {
    if (point->kind == KIND_BLOCKING && point->work.length < SHORTEST_TO_WAIT_FOR)
        return FAIL(error, "a length under %s is too short to tell a wait from a slow call",
                    key_text(KEY_LENGTH, SHORTEST_TO_WAIT_FOR).text);
    if (point->kind == KIND_LOOP && point->items > LONGEST_WORKLIST)
        return FAIL(error, "items: %ld is over the loop's limit of %d", (long)point->items,
                    LONGEST_WORKLIST);
    if (has_own_work(point) && !chunks_are_possible(point, error))
        return false;
    if (kinds[point->kind].chunked && !has_own_work(point) &&
        point->work.bytes < point->chunks * DATA_ENTRY_BYTES)
        return FAIL(error, "each chunk needs %d bytes or more", DATA_ENTRY_BYTES);
    if (point->argument_bytes & (point->argument_bytes - 1))
        return FAIL(error, "argument_bytes must be a power of two");
    Steps steps = point_steps(point);
    if (point->kind == KIND_CPU_OVERLAP &&
        !(has_step(&steps, DO_KERNEL) && has_step(&steps, DO_CPU)))
        return FAIL(error, "kind = cpu-overlap needs a kernel step and a cpu step");
    if (point->kind == KIND_SIDE_BY_SIDE &&
        !(launches(&steps, KERNEL_OWN) && launches(&steps, KERNEL_OTHER)))
        return FAIL(error, "two kernels side by side need a kernel step and an other step, as in "
                           "steps = kernel@0 other@1");
    for (int i = 0; i < steps.count; i++)
        if (!step_is_possible(point, &steps.at[i], error))
            return false;
    return controls_are_possible(point, &steps, error) && waits_are_possible(point, &steps, error);
}
