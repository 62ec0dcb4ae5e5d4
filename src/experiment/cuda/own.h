// The user's kernels on the GPU. KERNEL_OWN and KERNEL_OTHER mean those of the point loaded last.
#pragma once

#include <cuda_runtime_api.h>

#include "experiment/config/point.h"
#include "experiment/cuda/raw_round.h"
#include "experiment/cuda/resources.h"
#include "plan/layout.h"

bool own_load(const Point *point, const Device *device, Error *error);
bool own_inspect(const Work *work, Alone *alone, Error *error);
// Fails, with the reason, when the device cannot launch the plan's kernels or hold their buffers.
bool own_fits(const Plan *plan, const Device *device, Error *error);
cudaError_t own_launch(const Work *work, int worker, cudaStream_t stream);

// own_times.c
typedef bool KernelTest(const char *symbol);

bool own_times_start(KernelTest *wanted, Error *error);
// For the last `count` samples, puts each launch's start and end in its record, on the
// host's clock. The next launch takes CUPTI a millisecond, so this must not come between samples.
bool own_times_collect(const Resources *resources, const RawSample *samples, int count,
                       Error *error);
