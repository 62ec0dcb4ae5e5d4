// The user's kernels on the GPU. KERNEL_OWN and KERNEL_OTHER mean those of the point loaded last.
#pragma once

#include <cuda_runtime_api.h>

#include "experiment/config/point.h"
#include "plan/layout.h"

bool own_load(const Point *point, const Device *device, Error *error);
bool is_own_symbol(const char *symbol);
bool own_inspect(const Work *work, Alone *alone, Error *error);
// Fails, with the reason, when the device cannot launch the plan's kernels or hold their buffers.
bool own_fits(const Plan *plan, const Device *device, Error *error);
cudaError_t own_launch(const Work *work, int worker, cudaStream_t stream);
