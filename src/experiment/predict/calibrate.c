// Measures a profile.
#include "experiment/predict/predictor.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/units.h"
#include "experiment/predict/probes.h"
#include "model/crowding.h"
#include "model/sharing.h"
#include "plan/interval.h"

#define SMALLEST_STEP_US 3.0

// The mean, since it is totals that the model must get right.
static double call_time(const Probe *probe, Action action) {
    double total = 0;
    int count = 0;
    for (const Span *span = probe->timeline.spans; span->action != DO_FINISH; span++)
        if (span->action == action) {
            total += span_duration(span);
            count++;
        }
    return total / count;
}

typedef double Lag(const Span *spans, const Span *kernel);

static double after_its_call(const Span *spans, const Span *kernel) {
    return kernel->start - spans[kernel->call].end;
}

static double until_the_next_call_returns(const Span *spans, const Span *kernel) {
    return spans[kernel->call + 1].end - kernel->end;
}

static double median_lag(const Probe *probe, Lag *lag) {
    const Timeline *timeline = &probe->timeline;
    double *lags = NEW(double, timeline->count);
    int count = 0;
    for (int i = 0; i < timeline->count; i++)
        if (span_is_kernel(&timeline->spans[i])) {
            lags[count] = lag(timeline->spans, &timeline->spans[i]);
            count += !isnan(lags[count]);
        }
    double middle = median(lags, count);
    free(lags);
    return middle;
}

// The mean time from one kernel's start to the next's, less `lengths` of a kernel.
static double spacing(const Probe *probe, int lengths) {
    int kernels = 0;
    for (int i = 0; i < probe->timeline.count; i++)
        kernels += span_is_kernel(&probe->timeline.spans[i]);
    double length = probe->figures.kernel;
    return fmax(0, (probe->figures.span - length) / (kernels - 1) - lengths * length);
}

static double streams_of(const Probe *probe) {
    return (double)probe->point.streams;
}

static double wall_of(const Probe *probe) {
    return probe->figures.wall.median;
}

static void read_calls(const Probe *probes, Profile *profile) {
    const Probe *blocking = &probes[PROBE_BLOCKING];
    const Probe *calls = &probes[PROBE_CALLS];
    profile->host.launch = call_time(&probes[PROBE_NONBLOCKING], DO_KERNEL);
    profile->host.wait = call_time(&probes[PROBE_NONBLOCKING], DO_WAIT);
    profile->host.blocking_launch = fmax(0, call_time(blocking, DO_KERNEL) - profile->host.launch);
    profile->host.record = call_time(blocking, DO_RECORD);
    profile->host.event = call_time(calls, DO_EVENT);
    profile->host.copy = (call_time(calls, DO_H2D) + call_time(calls, DO_D2H)) / 2;
    profile->host.memset = call_time(calls, DO_MEMSET);
    profile->host.query = call_time(calls, DO_QUERY);
    profile->host.malloc = call_time(calls, DO_MALLOC);
    profile->host.sync = call_time(&probes[PROBE_SYNC], DO_SYNC);

    const Probe *threads = &probes[PROBE_THREADS];
    double in_calls =
        streams_of(blocking) * (call_time(blocking, DO_KERNEL) + profile->host.record);
    double gain = (blocking->figures.submit - threads->figures.submit) / in_calls;
    double slowdown = (1 - gain) * (double)threads->point.threads; // of the thread that ends last
    profile->host.thread_crowding =
        steady_crowding((slowdown - 1) / (double)(threads->point.threads - 1),
                        streams_of(threads) / (double)threads->point.threads);
}

// What many streams, and a long list of pending ones, add to the calls.
static void read_pending_costs(const Probe *probes, Profile *profile) {
    const Probe *pending_streams = &probes[PROBE_PENDING];
    const Probe *blocking = &probes[PROBE_PENDING_BLOCKING];
    const Probe *many = &probes[PROBE_MANY_STREAMS];
    const Probe *few = &probes[PROBE_BLOCKING];
    profile->host.launch_each_stream =
        fmax(0, many->figures.submit / streams_of(many) -
                    (few->figures.submit - profile->host.copy) / streams_of(few)) /
        (streams_of(many) - USUAL_STREAMS);
    double streams = streams_of(pending_streams);
    double launch = (call_time(pending_streams, DO_KERNEL) + call_time(blocking, DO_KERNEL) -
                     profile->host.blocking_launch) /
                        2 -
                    profile->host.launch_each_stream * (streams - USUAL_STREAMS);
    profile->host.launch_each = fmax(0, launch - profile->host.launch) / streams;
    profile->host.wait_each =
        fmax(0, call_time(pending_streams, DO_WAIT) - profile->host.wait) / streams;
    profile->host.blocking_wait_each =
        fmax(0, call_time(blocking, DO_WAIT) - call_time(pending_streams, DO_WAIT)) / streams;
}

static void read_allocation(const Probe *small, const Probe *large, Profile *profile) {
    double more_mib = (double)(large->point.work.bytes - small->point.work.bytes) / MIB;
    double each = fmax(0, call_time(large, DO_FREE) - call_time(small, DO_FREE)) / more_mib;
    profile->host.map = fmax(0, call_time(small, DO_MALLOC) - profile->host.malloc);
    profile->host.unmap_each_mib = each;
    profile->host.unmap = fmax(0, call_time(small, DO_FREE) - profile->host.malloc -
                                      each * (double)small->point.work.bytes / MIB);
}

static void read_graphs(const Probe *probes, Profile *profile) {
    const Probe *many = &probes[PROBE_GRAPH];
    const Probe *copies = &probes[PROBE_GRAPH_COPIES];
    double one = probes[PROBE_GRAPH_ONE].figures.submit;
    double each = fmax(0, many->figures.submit - one) / (streams_of(many) - 1);
    profile->host.graph = fmax(0, one - each);
    profile->host.graph_branch = fmin(each, spacing(many, 0));
    profile->host.graph_join = each - profile->host.graph_branch;
    // There the first copy starts the branch.
    profile->host.graph_copy =
        fmax(0, (copies->figures.submit - profile->host.graph) / streams_of(copies) -
                    profile->host.graph_join) /
        2;
}

// The kernels that had not ended when the last launch returned.
static int queue_depth(const Timeline *timeline) {
    double returned = 0;
    int unfinished = 0;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        returned = span->place == ON_HOST && span->action == DO_KERNEL ? span->end : returned;
        unfinished += span_is_kernel(span) && span->end > returned;
    }
    return unfinished;
}

static void read_queues(const Probe *probes, Profile *profile) {
    const Probe *copies = &probes[PROBE_GATED_COPIES];
    profile->queue.dispatch = fmax(0, median_lag(&probes[PROBE_BLOCKING], after_its_call));
    profile->queue.notice = median_lag(&probes[PROBE_NOTICE], until_the_next_call_returns);
    profile->host.wake = fmax(0, median_lag(&probes[PROBE_WAKE], until_the_next_call_returns) -
                                     profile->queue.notice);
    profile->queue.gap = spacing(&probes[PROBE_SERIAL], 1);
    profile->queue.graph_gap = spacing(&probes[PROBE_GRAPH_CHAIN], 1);
    profile->queue.barrier = spacing(&probes[PROBE_BARRIER], 1);
    profile->queue.start_each = spacing(&probes[PROBE_GATED], 0);
    profile->queue.timestamp = spacing(&probes[PROBE_GATED_EVENTS], 0);
    profile->queue.least_kernel = probes[PROBE_EMPTY].figures.kernel;
    profile->queue.block_each =
        probes[PROBE_BLOCKS].figures.kernel / (double)probes[PROBE_BLOCKS].point.work.grid;
    profile->queue.depth = queue_depth(&probes[PROBE_DEPTH].timeline);
    profile->copy.least = (wall_of(copies) - wall_of(&probes[PROBE_EMPTY])) / streams_of(copies);
    profile->queue.handover =
        fmax(0, spacing(&probes[PROBE_HANDOVER], 1) - profile->copy.least) / 2;
}

static double after_the_work_before(const Span *spans, const Span *kernel) {
    return kernel->after == NONE ? NAN : kernel->start - spans[kernel->after].end;
}

static double until_its_host_function(const Span *spans, const Span *kernel) {
    (void)spans;
    return kernel[1].start - kernel->end;
}

// The time between the first host function's start and the last one's end in which none ran.
static double time_between_host_functions(const Timeline *timeline) {
    Interval all = NO_TIME;
    double running = 0;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++)
        if (span->place == ON_DEVICE && span->action == DO_HOST_FUNCTION) {
            all = interval_around(all, interval_of(span));
            running += span_duration(span);
        }
    return fmax(0, interval_length(all) - running);
}

static void read_controls(const Probe *probes, Profile *profile) {
    const Probe *functions = &probes[PROBE_HOST_FUNCTIONS];
    const Probe *turns = &probes[PROBE_HOST_FUNCTION_TURNS];
    profile->host.host_function = call_time(functions, DO_HOST_FUNCTION);
    profile->queue.to_host_function = fmax(0, median_lag(functions, until_its_host_function));
    profile->queue.from_host_function = fmax(0, median_lag(functions, after_the_work_before));
    profile->queue.host_function_gap =
        time_between_host_functions(&turns->timeline) / (streams_of(turns) - 1);
    if (probes[PROBE_DEPENDENT].timeline.count > 0) {
        profile->queue.dependent_gap = spacing(&probes[PROBE_DEPENDENT], 1);
        profile->host.dependent_launch = call_time(&probes[PROBE_DEPENDENT], DO_KERNEL) -
                                         call_time(&probes[PROBE_BLOCKING], DO_KERNEL);
    }
}

// The pool's probes have a process of their own, where a launch costs more or less for no reason
// of the pool's. These cheap calls show what it adds.
static double queueing_time(const Probe *probe) {
    return (call_time(probe, DO_RECORD) + call_time(probe, DO_WAIT)) / 2;
}

static void read_pool(const Probe *probes, Profile *profile) {
    const Probe *one = &probes[PROBE_POOL];
    const Probe *many = &probes[PROBE_POOL_STREAMS];
    if (one->timeline.count == 0 || many->timeline.count == 0)
        return;
    profile->host.malloc_async = call_time(one, DO_MALLOC_ASYNC);
    profile->host.free_async = call_time(one, DO_FREE_ASYNC);
    profile->host.malloc_async_each =
        fmax(0, call_time(many, DO_MALLOC_ASYNC) - profile->host.malloc_async) /
        ((streams_of(many) - 1) / 2);
    profile->host.pool_tracking =
        fmax(0, queueing_time(many) - queueing_time(&probes[PROBE_BLOCKING]));
}

static double gb_per_s(const Probe *probe, double us) {
    return (double)probe->point.work.bytes / fmax(1, us) / 1e3;
}

static void read_link(const Probe *probes, Profile *profile) {
    double overhead = wall_of(&probes[PROBE_EMPTY]);
    double up = wall_of(&probes[PROBE_UP]) - overhead;
    double down = wall_of(&probes[PROBE_DOWN]) - overhead;
    double both = wall_of(&probes[PROBE_CROSSING]) - overhead;
    profile->copy.up = gb_per_s(&probes[PROBE_UP], up);
    profile->copy.down = gb_per_s(&probes[PROBE_DOWN], down);
    profile->copy.crossing = crossing_of(up, down, both);
    profile->copy.memset =
        gb_per_s(&probes[PROBE_MEMSET], wall_of(&probes[PROBE_MEMSET]) - overhead);
}

static double staging_rate(const Probe *probe, Action action, const Profile *profile) {
    double round_trip = profile->queue.dispatch + profile->copy.least + profile->queue.notice;
    return gb_per_s(probe, call_time(probe, action) - profile->host.copy -
                               (action == DO_D2H ? round_trip : 0));
}

static void read_staging(const Probe *probes, Profile *profile) {
    const Probe *uploads = &probes[PROBE_PAGEABLE_UP];
    profile->copy.stage_down_cached =
        staging_rate(&probes[PROBE_PAGEABLE_DOWN_CACHED], DO_D2H, profile);
    profile->copy.stage_down = staging_rate(&probes[PROBE_PAGEABLE_DOWN], DO_D2H, profile);
    profile->copy.stage_up_cached = staging_rate(&uploads[0], DO_H2D, profile);
    profile->copy.stage_up = staging_rate(&uploads[CACHE_PROBES - 1], DO_H2D, profile);
    double between = sqrt(profile->copy.stage_up_cached * profile->copy.stage_up);
    int last = 0;
    while (last < CACHE_PROBES - 2 && staging_rate(&uploads[last + 1], DO_H2D, profile) > between)
        last++;
    profile->copy.cache_mib = M_SQRT2 * streams_of(&uploads[last]); // half way to the next
}

static double block_load(const Probe *probe, const Device *device) {
    const Work *work = &probe->point.work;
    double slowdown = probe->figures.kernel / ns_to_us(work->length);
    if (work->kernel == KERNEL_SPIN)
        return 0;
    if (work->kernel == KERNEL_MEMORY)
        return load_that_slows(slowdown, (double)work->grid, 0);
    double own = work->kernel == KERNEL_COMPUTE ? on_busiest_scheduler(1, work->block / WARP) : 1;
    // Where only one block fits an SM, fmin() passes over the NAN, and it counts as filling it.
    return fmin(1 / own, load_that_slows(slowdown, (double)work->grid / device->sms, own));
}

// The wall time of one kernel rises in steps. The model is set to take its own step at the same
// length, and from the same height.
static void read_polling(const Probe *probes, Profile *profile) {
    const Probe *last_low = probes;
    for (const Probe *probe = probes; probe < probes + POLL_PROBES - 1; probe++)
        if (wall_of(probe + 1) - wall_of(probe) > wall_of(last_low + 1) - wall_of(last_low))
            last_low = probe;
    double step = wall_of(last_low + 1) - wall_of(last_low);
    if (step < SMALLEST_STEP_US)
        return;
    double launched = profile->host.launch + profile->host.blocking_launch;
    double issued = launched + profile->host.record + profile->host.wait + profile->host.copy;
    double look = wall_of(last_low) - profile->queue.notice - profile->copy.least;
    double ended = launched + profile->queue.dispatch + ns_to_us(last_low->point.work.length) + 0.5;
    profile->copy.poll = step;
    profile->copy.poll_first = remainder(look - issued, step);
    profile->copy.poll_late = look - ended;
}

bool calibrate(Executor *executor, Profile *profile, Error *error) {
    Probe *probes = NEW(Probe, PROBE_COUNT);
    *profile = (Profile){.device = executor->device};
    bool ok = probes_run(executor, probes, error);
    if (ok) {
        read_calls(probes, profile);
        read_pending_costs(probes, profile);
        read_allocation(&probes[PROBE_MAP], &probes[PROBE_MAP_LARGE], profile);
        read_graphs(probes, profile);
        read_queues(probes, profile);
        read_controls(probes, profile);
        read_polling(&probes[PROBE_POLL], profile);
        read_pool(probes, profile);
        read_link(probes, profile);
        read_staging(probes, profile);
        for (int i = 0; i < KERNEL_COUNT * BLOCK_SIZES; i++)
            profile->loads[i / BLOCK_SIZES][i % BLOCK_SIZES] =
                block_load(&probes[PROBE_LOADS + i], &profile->device);
    }
    for (int i = 0; i < PROBE_COUNT; i++)
        timeline_free(&probes[i].timeline);
    free(probes);
    return ok;
}
