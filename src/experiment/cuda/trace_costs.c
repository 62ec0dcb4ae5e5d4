// Measures the TraceCosts, by making the same calls before and after tracing is switched on.
#include "experiment/cuda/round.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/stats.h"
#include "base/units.h"
#include "experiment/cuda/kernel.h"
#include "experiment/cuda/pool.h"
#include "experiment/cuda/spin.h"
#include "model/profile.h"
#include "recording/cupti/record_file.h"
#include "recording/cupti/recorder.h"

enum { BURSTS = 25, FEW_BYTES = 256, LONG_GRAPH = 33, SHORT_GRAPH = 4 };
#define COPY_BYTES ((size_t)(16 * MIB))

// What the timed calls work on.
typedef struct {
    cudaStream_t stream, other;
    cudaEvent_t event;
    Gate *gate;
    cudaGraphExec_t graphs[2]; // of 1 and of LONG_GRAPH kernels
} Bench;

typedef bool Trial(Bench *bench, Error *error);

static bool launch(Bench *bench, Error *error) {
    return CUDA(launch_probe(SMALLEST_PROBE, device_buffers.bytes, bench->stream));
}

static bool set_a_little(Bench *bench, Error *error) {
    return CUDA(cudaMemsetAsync(device_buffers.bytes, 0, FEW_BYTES, bench->stream));
}

static bool copy_a_little(Bench *bench, Error *error) {
    return CUDA(cudaMemcpyAsync((char *)device_buffers.bytes + FEW_BYTES, device_buffers.bytes,
                                FEW_BYTES, cudaMemcpyDeviceToDevice, bench->stream));
}

static bool record_and_wait(Bench *bench, Error *error) {
    return CUDA(cudaEventRecord(bench->event, bench->stream)) &&
           CUDA(cudaStreamWaitEvent(bench->other, bench->event, 0));
}

static bool query(Bench *bench, Error *error) {
    return flush_launches(bench->other, error);
}

static bool build(Bench *bench, int kernels, cudaGraphExec_t *built, Error *error) {
    cudaGraph_t graph = NULL;
    bool ok = CUDA(cudaStreamBeginCapture(bench->stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; ok && i < kernels; i++)
        ok = launch(bench, error);
    return ok && CUDA(cudaStreamEndCapture(bench->stream, &graph)) &&
           CUDA(cudaGraphInstantiate(built, graph, 0)) && CUDA(cudaGraphDestroy(graph));
}

static bool launch_tiny_graph(Bench *bench, Error *error) {
    return CUDA(cudaGraphLaunch(bench->graphs[0], bench->stream));
}

static bool launch_long_graph(Bench *bench, Error *error) {
    return CUDA(cudaGraphLaunch(bench->graphs[1], bench->stream));
}

static bool use_a_graph_once(Bench *bench, Error *error) {
    cudaGraphExec_t graph = NULL;
    return build(bench, SHORT_GRAPH, &graph, error) &&
           CUDA(cudaGraphLaunch(graph, bench->stream)) &&
           CUDA(cudaStreamSynchronize(bench->stream)) && CUDA(cudaGraphExecDestroy(graph));
}

static bool upload(Bench *bench, Error *error) {
    return CUDA(cudaMemcpyAsync(device_buffers.bytes, host_buffers[HOST_PINNED].bytes, COPY_BYTES,
                                cudaMemcpyHostToDevice, bench->stream));
}

static bool download(Bench *bench, Error *error) {
    return CUDA(cudaMemcpyAsync((char *)host_buffers[HOST_PINNED].bytes + COPY_BYTES,
                                (char *)device_buffers.bytes + COPY_BYTES, COPY_BYTES,
                                cudaMemcpyDeviceToHost, bench->other));
}

static bool cross(Bench *bench, Error *error) {
    return upload(bench, error) && download(bench, error);
}

typedef enum {
    ON_THE_HOST,   // the calls alone
    UNTIL_IDLE,    // and their work
    ON_THE_DEVICE, // the work alone, queued behind a gate
} Timing;

// The bursts are short enough not to fill the queue.
typedef struct {
    Trial *trial;
    int burst;
    Timing timing;
} Measure;

static bool time_burst(Bench *bench, Measure measure, double *us, Error *error) {
    bool gated = measure.timing == ON_THE_DEVICE;
    *bench->gate = (Gate){.state = GATE_QUEUED};
    bool ok = !gated || CUDA(launch_one_thread(gate_kernel, bench->gate, SECOND, bench->stream));
    int64_t started = now_ns();
    for (int i = 0; ok && i < measure.burst; i++)
        ok = measure.trial(bench, error);
    int64_t issued = now_ns();
    ok = ok && (!gated || await_gate(bench->gate, bench->stream, error));
    started = gated ? now_ns() : started;
    bench->gate->open = 1;
    ok = ok && CUDA(cudaDeviceSynchronize());
    *us = ns_to_us((measure.timing == ON_THE_HOST ? issued : now_ns()) - started) / measure.burst;
    return ok;
}

// A core whose other hardware thread is busy slows calls by more than the tracer does, for some
// milliseconds at a time. So the measures take turns, and each goes by its quicker bursts.
static bool time_each(Bench *bench, const Measure *measures, int count, double *us, Error *error) {
    double(*times)[BURSTS] = allocate((size_t)count, sizeof *times);
    bool ok = true;
    for (int burst = 0; ok && burst < BURSTS; burst++)
        for (int i = 0; ok && i < count; i++)
            ok = time_burst(bench, measures[i], &times[i][burst], error);
    for (int i = 0; i < count; i++) {
        sort_values(times[i], BURSTS);
        us[i] = times[i][BURSTS / 5];
    }
    free(times);
    return ok;
}

enum {
    LAUNCH,
    MEMSET,
    COPY,
    EVENTS,
    QUERY,
    TINY_GRAPH,
    LONG_GRAPH_CALL,
    GRAPH_ONCE,
    KERNELS,
    NODES,
    MEMSETS,
    TRACED_COUNT
};

static bool time_what_is_traced(Bench *bench, double us[TRACED_COUNT], Error *error) {
    static const Measure measures[TRACED_COUNT] = {
        [LAUNCH] = {launch, 200, ON_THE_HOST},
        [MEMSET] = {set_a_little, 100, ON_THE_HOST},
        [COPY] = {copy_a_little, 100, ON_THE_HOST},
        [EVENTS] = {record_and_wait, 50, ON_THE_HOST},
        [QUERY] = {query, 100, ON_THE_HOST},
        [TINY_GRAPH] = {launch_tiny_graph, 25, ON_THE_HOST},
        [LONG_GRAPH_CALL] = {launch_long_graph, 5, ON_THE_HOST},
        [GRAPH_ONCE] = {use_a_graph_once, 5, ON_THE_HOST},
        [KERNELS] = {launch, 100, ON_THE_DEVICE},
        [MEMSETS] = {set_a_little, 100, ON_THE_DEVICE},
        [NODES] = {launch_long_graph, 5, ON_THE_DEVICE}};
    return build(bench, 1, &bench->graphs[0], error) &&
           build(bench, LONG_GRAPH, &bench->graphs[1], error) &&
           time_each(bench, measures, TRACED_COUNT, us, error) &&
           CUDA(cudaGraphExecDestroy(bench->graphs[0])) &&
           CUDA(cudaGraphExecDestroy(bench->graphs[1]));
}

static bool measure_link(Bench *bench, TraceCosts *costs, Error *error) {
    static const Measure measures[] = {
        {upload, 2, UNTIL_IDLE}, {download, 2, UNTIL_IDLE}, {cross, 2, UNTIL_IDLE}};
    double us[COUNT_OF(measures)];
    if (!time_each(bench, measures, COUNT_OF(measures), us, error))
        return false;
    costs->upload = (double)COPY_BYTES / us[0] / 1e3;
    costs->download = (double)COPY_BYTES / us[1] / 1e3;
    costs->crossing = crossing_of(us[0], us[1], us[2]);
    return true;
}

static bool bench_open(Bench *bench, Error *error) {
    static Pool mapped = {.memory = MEMORY_PINNED};
    bool ok = pool_reserve(&mapped, sizeof(Gate), error) &&
              pool_reserve(&device_buffers, 2 * COPY_BYTES, error) &&
              pool_reserve(&host_buffers[HOST_PINNED], 2 * COPY_BYTES, error) &&
              CUDA(cudaStreamCreate(&bench->stream)) && CUDA(cudaStreamCreate(&bench->other)) &&
              CUDA(cudaEventCreateWithFlags(&bench->event, cudaEventDisableTiming));
    bench->gate = mapped.bytes;
    return ok;
}

// As in a traced program, but the records go nowhere.
static bool start_recording(Error *error) {
    return (record_file_open(NULL) || FAIL(error, "cannot open /dev/null")) &&
           recorder_start(RECORD_EVERYTHING, record_file_put, error);
}

bool measure_trace_costs(TraceCosts *costs, Error *error) {
    Bench bench = {0};
    double plain[TRACED_COUNT];
    double more[TRACED_COUNT];
    if (!bench_open(&bench, error) || !measure_link(&bench, costs, error) ||
        !time_what_is_traced(&bench, plain, error) || !start_recording(error) ||
        !time_what_is_traced(&bench, more, error))
        return false;
    for (int i = 0; i < TRACED_COUNT; i++)
        more[i] = fmax(0, more[i] - plain[i]);
    costs->launch = more[LAUNCH];
    costs->memset = more[MEMSET];
    costs->copy = more[COPY];
    costs->memset_run = more[MEMSETS];
    costs->event = more[EVENTS] / 2;
    costs->call = more[QUERY];
    costs->graph_launch = more[TINY_GRAPH];
    costs->graph_node = fmax(0, more[LONG_GRAPH_CALL] - more[TINY_GRAPH]) / (LONG_GRAPH - 1);
    costs->graph_build = more[GRAPH_ONCE] / SHORT_GRAPH;
    costs->kernel = more[KERNELS];
    costs->node = more[NODES] / LONG_GRAPH;
    return true;
}
