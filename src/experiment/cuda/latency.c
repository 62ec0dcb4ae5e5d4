// kind = latency: what a launch costs, from a process's first to its steady ones.
#include "experiment/cuda/round.h"

#include <sys/param.h>

#include "base/clock.h"
#include "experiment/cuda/clocks.h"
#include "experiment/cuda/kernel.h"
#include "experiment/cuda/pool.h"
#include "experiment/cuda/spin.h"
#include "experiment/figures/latency.h"

enum { LAUNCHES = 1000, WARM_UPS = 100, CPU_CALLS = 100000 };
// Long enough to fill the queue on a slow host.
#define QUEUE_PLUG (50 * MILLISECOND)

typedef struct {
    int64_t argument_bytes;
    cudaStream_t stream;
    unsigned long long *started; // on the device, one for each launch
} Prober;

typedef struct {
    int64_t called, returned, finished;
} Trip;

static bool take_trip(const Prober *prober, int index, Trip *trip, Error *error) {
    trip->called = now_ns();
    cudaError_t launched =
        launch_probe(prober->argument_bytes, prober->started + index, prober->stream);
    trip->returned = now_ns();
    bool ok =
        cuda_ok(launched, "cudaLaunchKernel", error) && CUDA(cudaStreamSynchronize(prober->stream));
    trip->finished = now_ns();
    return ok;
}

static void set_percentiles(Round *round, int first, double *values) {
    round->own.of[first] = median(values, LAUNCHES);
    round->own.of[first + 1] = values[LAUNCHES * 90 / 100 - 1];
    round->own.of[first + 2] = values[LAUNCHES * 99 / 100 - 1];
}

static bool time_steady_launches(const Prober *prober, Round *round, Error *error) {
    static Trip trips[LAUNCHES];
    static int64_t started[LAUNCHES];
    ClockPair before;
    ClockPair after;
    bool ok = clocks_compare(prober->stream, &before, error);
    for (int i = -WARM_UPS; ok && i < LAUNCHES; i++)
        ok = take_trip(prober, MAX(i, 0), &trips[MAX(i, 0)], error);
    if (!ok || !clocks_compare(prober->stream, &after, error) ||
        !CUDA(cudaMemcpy(started, prober->started, sizeof started, cudaMemcpyDeviceToHost)))
        return false;
    double times[3][LAUNCHES];
    for (int i = 0; i < LAUNCHES; i++) {
        times[0][i] = ns_to_us(trips[i].returned - trips[i].called);
        times[1][i] = ns_to_us(clocks_to_host(before, after, started[i]) - trips[i].called);
        times[2][i] = ns_to_us(trips[i].finished - trips[i].called);
    }
    set_percentiles(round, LATENCY_CALL, times[0]);
    set_percentiles(round, LATENCY_TO_START, times[1]);
    set_percentiles(round, LATENCY_TRIP, times[2]);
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

bool latency_round(const Point *point, Round *round, Error *error) {
    static Pool stamps = {.memory = MEMORY_DEVICE};
    Prober prober = {.argument_bytes = point->argument_bytes};
    if (!pool_reserve(&stamps, LAUNCHES * sizeof *prober.started, error) ||
        !CUDA(cudaStreamCreate(&prober.stream)))
        return false;
    prober.started = stamps.bytes;
    Trip first;
    bool ok = take_trip(&prober, 0, &first, error) && time_steady_launches(&prober, round, error) &&
              find_queue_depth(&prober, &round->own.of[LATENCY_QUEUE_DEPTH], error);
    round->own.of[LATENCY_FIRST_LAUNCH] = ns_to_us(first.finished - first.called);
    round->own.of[LATENCY_CPU_CALL] = time_cpu_call(point->argument_bytes);
    return ok && CUDA(cudaStreamDestroy(prober.stream));
}
