// Everything that a plan needs on the GPU, made before any timing.
#pragma once

#include "cuda/kernel.h"

typedef struct {
    int64_t start, end;
} CallTime;

typedef struct Crew Crew;

typedef struct {
    const Plan *plan;
    const Solos *solos;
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
    cudaGraphExec_t graph;
    Crew *crew;
    CallTime *calls; // by operation
    bool warming;    // the same calls, with no work in them
} Rig;

// Close it after a failure too.
bool rig_open(Rig *rig, const Plan *plan, const Solos *solos, const Device *device, Error *error);
bool rig_close(Rig *rig, Error *error);

// Fails, naming the limit, when the plan's buffers cannot fit the host's memory.
bool rig_fits_host(const Plan *plan, Error *error);

static inline cudaStream_t rig_stream(const Rig *rig, int stream) {
    return stream == DEFAULT_STREAM ? cudaStreamLegacy : rig->streams[stream];
}

static inline cudaStream_t rig_join_stream(const Rig *rig) {
    return rig->streams[rig->plan->join_stream];
}
