// The user's work on the GPU. KERNEL_OWN and KERNEL_OTHER mean those of the point loaded last.
#pragma once

#include <cuda_runtime_api.h>

#include "experiment/config/point.h"
#include "experiment/cuda/raw_round.h"
#include "experiment/cuda/resources.h"
#include "plan/layout.h"
#include "recording/record.h"

// With `at_first_launch`, a kernel's module is left for that to load, as lazy loading leaves it.
bool own_load(const Point *point, const Device *device, bool at_first_launch, Error *error);
bool is_host_code(const Work *work);
bool has_host_code(void);
const char *own_name(const Work *work);
// Whether a kernel with this symbol is a part of the user's work.
bool is_own_symbol(const char *symbol);

// For a kernel.
bool own_inspect(const Work *work, Alone *alone, Error *error);
// Fails, with the reason, when the device cannot launch the plan's kernels or hold their buffers.
bool own_fits(const Plan *plan, const Device *device, Error *error);
cudaError_t own_launch(const Work *work, int worker, cudaStream_t stream);

// own_times.c
bool own_times_start(Error *error);
// Hands over the kernels that have run since the last call. The list lasts until the next launch.
bool own_times_take(const Record **kernels, int *count, Error *error);
bool own_times_drop(Error *error);
// For the last `count` samples, puts each launch's start and end in its record, on the
// host's clock. The next launch takes CUPTI a millisecond, so this must not come between samples.
bool own_times_collect(const Resources *resources, const RawSample *samples, int count,
                       Error *error);
