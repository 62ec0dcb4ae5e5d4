// The user's kernel on the GPU. One is loaded at a time, and KERNEL_OWN means that one.
#pragma once

#include <cuda_runtime_api.h>

#include "config/point.h"
#include "timeline/layout.h"

// Compiles and loads the point's kernel, unless it is the one that is loaded.
bool own_load(const Point *point, const Device *device, Error *error);
const char *own_symbol(void);
bool own_inspect(const Work *work, Alone *alone, Error *error);
// Fails, with the reason, when the device cannot launch the plan's kernels or hold their buffers.
bool own_fits(const Plan *plan, const Device *device, Error *error);
// Places the workers' buffers. It comes before a graph is captured, which holds their addresses.
bool own_reserve(int workers, Error *error);
// Gives each worker's buffers their first contents again.
bool own_refill(int workers, cudaStream_t stream, Error *error);
cudaError_t own_launch(const Work *work, int worker, cudaStream_t stream);
