// Spinning on mapped memory until a kernel writes it. Under WSL the driver can hold a launch back
// until a query flushes it, so such a wait must ask after its stream, and must end some time.
#pragma once

#include "experiment/cuda/check.h"
#include "kernels.h"

typedef struct {
    cudaStream_t stream;
    int64_t began, next_query;
    bool was_idle;
} Spin;

Spin spin_begin(cudaStream_t stream);
// Call it at each turn. It fails once the kernel has faulted, has ended without writing, or is
// overdue. It makes no CUDA call in the first 50 us, so that a short wait is timed undisturbed.
bool spin_goes_on(Spin *spin, Error *error);

// Makes the driver send the launches that it holds.
bool flush_launches(cudaStream_t stream, Error *error);
// Returns once a gate kernel that was launched into the stream is running, or has run.
bool await_gate(const Gate *gate, cudaStream_t stream, Error *error);
