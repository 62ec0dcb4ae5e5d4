// The streams, events, buffers and graph that a plan needs on the GPU, all made before any timing.
#pragma once

#include <stdatomic.h>

#include "experiment/cuda/kernel.h"

typedef struct {
    int64_t start, end;
} CallTime;

// What a host function is given, and when it ran.
typedef struct {
    int64_t length;
    CallTime ran;
} HostFunction;

typedef struct HostThreads HostThreads;

typedef struct {
    const Plan *plan;
    const AloneTimes *alone_times;
    cudaStream_t *streams; // by number
    cudaEvent_t *events;
    cudaEvent_t start_event, stop_event;
    void **allocations;
    KernelArguments arguments; // for the launch that uses record 0
    KernelRecord *records;     // the host's copy
    uint32_t *results;         // on the host
    Gate *gate;
    char *on_device, *on_host[2]; // for copies; by HostMemory
    size_t *offsets;              // by worker, into those
    size_t pool_bytes;            // that the steps need of the stream-ordered pool
    cudaMemPool_t memory_pool;
    cudaGraphExec_t graph;
    HostThreads *threads;
    CallTime *calls;              // by operation
    HostFunction *host_functions; // likewise
    atomic_bool *issued;          // likewise, for a signal that another thread may wait for
    double probe;                 // of the host's core, around the last sample
    bool spot_check;              // of a pipeline's data
    bool warming;                 // the same calls, with no work in them
} Resources;

// Close it after a failure too.
bool resources_open(Resources *resources, const Plan *plan, const AloneTimes *alone_times,
                    const Device *device, Error *error);
bool resources_close(Resources *resources, Error *error);

// Fails, naming the limit, when the plan's buffers cannot fit the host's memory.
bool resources_fits_host(const Plan *plan, Error *error);

static inline cudaStream_t resources_stream(const Resources *resources, int stream) {
    const Stream *facts = &resources->plan->streams[stream];
    return facts->per_thread               ? cudaStreamPerThread
           : facts->kind == STREAM_DEFAULT ? cudaStreamLegacy
                                           : resources->streams[stream];
}

static inline cudaStream_t resources_join_stream(const Resources *resources) {
    return resources->streams[resources->plan->join_stream];
}
