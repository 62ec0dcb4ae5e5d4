// kind = latency: what a launch costs, from a process's first to its steady ones.
#include "experiment/cuda/round.h"

#include <sys/param.h>

#include "base/clock.h"
#include "experiment/config/build.h"
#include "experiment/cuda/clocks.h"
#include "experiment/cuda/kernel.h"
#include "experiment/cuda/own.h"
#include "experiment/cuda/own_buffers.h"
#include "experiment/cuda/pool.h"
#include "experiment/cuda/spin.h"
#include "experiment/figures/own_figures.h"

enum { LAUNCHES = 1000, FEWEST_LAUNCHES = 3, LAUNCHES_A_WARM_UP = 10, CPU_CALLS = 100000 };
#define LONGEST_STEADY (200 * MILLISECOND)
// Long enough to fill the queue on a slow host.
#define QUEUE_PLUG (50 * MILLISECOND)

typedef struct {
    int64_t argument_bytes;
    cudaStream_t stream;
    unsigned long long *started; // on the device, one for each launch
    const Work *own;             // the user's, in place of the probe kernel; or NULL
} Prober;

typedef struct {
    int64_t called, returned, finished;
} Trip;

static bool take_trip(const Prober *prober, int index, Trip *trip, Error *error) {
    trip->called = now_ns();
    cudaError_t launched =
        prober->own ? own_launch(prober->own, 0, prober->stream)
                    : launch_probe(prober->argument_bytes, prober->started + index, prober->stream);
    trip->returned = now_ns();
    bool ok = cuda_ok(launched, "a launch", error) && CUDA(cudaStreamSynchronize(prober->stream));
    trip->finished = now_ns();
    return ok;
}

// A percentile needs a launch beyond it.
static void set_percentiles(Round *round, int first, double *values, int count) {
    round->own.of[first] = median(values, count);
    round->own.of[first + 1] = count >= 10 ? values[count * 90 / 100 - 1] : NAN;
    round->own.of[first + 2] = count >= 100 ? values[count * 99 / 100 - 1] : NAN;
}

// The user's work may be long, so it gets only the launches that there is time for.
static bool count_launches(const Prober *prober, int *count, Error *error) {
    Trip trip;
    if (!take_trip(prober, 0, &trip, error))
        return false;
    int64_t fitting = LONGEST_STEADY / MAX(1, trip.finished - trip.called);
    *count = prober->own ? (int)MAX(FEWEST_LAUNCHES, MIN(fitting, LAUNCHES)) : LAUNCHES;
    return true;
}

// Only the probe kernel says when it starts.
static bool time_steady_launches(const Prober *prober, Round *round, Error *error) {
    static Trip trips[LAUNCHES];
    static int64_t started[LAUNCHES];
    ClockPair before;
    ClockPair after;
    int count = 0;
    bool ok =
        count_launches(prober, &count, error) && clocks_compare(prober->stream, &before, error);
    for (int i = -count / LAUNCHES_A_WARM_UP; ok && i < count; i++)
        ok = take_trip(prober, MAX(i, 0), &trips[MAX(i, 0)], error);
    if (!ok || !clocks_compare(prober->stream, &after, error) ||
        !CUDA(cudaMemcpy(started, prober->started, sizeof started, cudaMemcpyDeviceToHost)))
        return false;
    double in_call[LAUNCHES];
    double to_start[LAUNCHES];
    double whole_trip[LAUNCHES];
    for (int i = 0; i < count; i++) {
        in_call[i] = ns_to_us(trips[i].returned - trips[i].called);
        whole_trip[i] = ns_to_us(trips[i].finished - trips[i].called);
        if (!prober->own)
            to_start[i] = ns_to_us(clocks_to_host(before, after, started[i]) - trips[i].called);
    }
    set_percentiles(round, LATENCY_CALL, in_call, count);
    if (!prober->own)
        set_percentiles(round, LATENCY_TO_START, to_start, count);
    set_percentiles(round, LATENCY_TRIP, whole_trip, count);
    round->clock_error = ns_to_us(MAX(before.error, after.error));
    round_add_wall(round, round->own.of[LATENCY_TRIP]);
    return true;
}

// A function that gets its own copy of the arguments, as a kernel does.
static double time_cpu_call(int64_t argument_bytes) {
    static char argument[LARGEST_PROBE];
    static char copy[LARGEST_PROBE];
    void *(*volatile function)(void *, const void *, size_t) = memcpy;
    int64_t started = now_ns();
    for (int i = 0; i < CPU_CALLS; i++)
        function(copy, argument, (size_t)argument_bytes);
    return ns_to_us(now_ns() - started) / CPU_CALLS;
}

// Launches behind a kernel until it ends. If the last call was held, the queue was full.
static bool find_queue_depth(const Prober *prober, double *depth, Error *error) {
    static Pool mapped = {.memory = MEMORY_PINNED};
    if (!pool_reserve(&mapped, sizeof(Gate), error))
        return false;
    Gate *plug = mapped.bytes;
    *plug = (Gate){.state = GATE_QUEUED};
    int64_t called = now_ns();
    bool ok = CUDA(launch_one_thread(gate_kernel, plug, QUEUE_PLUG, prober->stream)) &&
              await_gate(plug, prober->stream, error);
    int accepted = 0;
    for (; ok && plug->state != GATE_TIMED_OUT; accepted++) {
        called = now_ns();
        ok = CUDA(launch_probe(prober->argument_bytes, prober->started, prober->stream));
    }
    *depth = now_ns() - called > QUEUE_PLUG / 10 ? (double)accepted : NAN;
    return ok && CUDA(cudaStreamSynchronize(prober->stream));
}

static bool fill_own_buffers(const Work *work, cudaStream_t stream, Error *error) {
    Plan plan = plan_of_one_step(DO_KERNEL, *work);
    bool ok = own_buffers_place(&plan, error) && own_buffers_refill(stream, error) &&
              CUDA(cudaStreamSynchronize(stream));
    plan_free(&plan);
    return ok;
}

bool latency_round(const Point *point, Round *round, Error *error) {
    static Pool stamps = {.memory = MEMORY_DEVICE};
    Work work = point_steps(point).at[0].work;
    Prober prober = {point->argument_bytes, .own = has_own_work(point) ? &work : NULL};
    if (!pool_reserve(&stamps, LAUNCHES * sizeof *prober.started, error) ||
        !CUDA(cudaStreamCreate(&prober.stream)) ||
        (prober.own && !fill_own_buffers(&work, prober.stream, error)))
        return false;
    prober.started = stamps.bytes;
    Trip first;
    if (!take_trip(&prober, 0, &first, error) || !time_steady_launches(&prober, round, error))
        return false;
    round->own.of[LATENCY_FIRST_LAUNCH] = ns_to_us(first.finished - first.called);
    if (!prober.own)
        round->own.of[LATENCY_CPU_CALL] = time_cpu_call(point->argument_bytes);
    return (prober.own || find_queue_depth(&prober, &round->own.of[LATENCY_QUEUE_DEPTH], error)) &&
           CUDA(cudaStreamDestroy(prober.stream));
}
