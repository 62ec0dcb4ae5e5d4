// The CUDA call that kind = blocking times, with what it needs before and what it leaves behind.
#pragma once

#include <cuda_runtime_api.h>

#include "base/error.h"
#include "experiment/config/calls.h"
#include "experiment/config/point.h"

typedef struct {
    Call call;
    size_t bytes;
    cudaStream_t stream;
    cudaEvent_t event;
    void *on_device, *on_host;
    void *allocation;
} Caller;

// Close it after a failure too.
bool caller_open(Caller *caller, const Point *point, Error *error);
bool caller_close(Caller *caller, Error *error);

// Before the kernel runs; while it runs; the timed call; and once the device is idle again.
cudaError_t caller_allocate(Caller *caller);
cudaError_t caller_record(Caller *caller);
cudaError_t caller_call(Caller *caller);
cudaError_t caller_release(Caller *caller);
