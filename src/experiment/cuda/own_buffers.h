// The buffers among the arguments of the user's kernels. Each worker that uses a kernel has a set
// of its own, but a pipeline's chunks share one. A `value` is an index into the kernel's inputs.
#pragma once

#include "experiment/config/chunks.h"
#include "experiment/cuda/check.h"
#include "experiment/measure/outputs.h"
#include "plan/device.h"
#include "plan/plan.h"

void own_buffers_describe(KernelId kernel, const Point *point);
const Chunks *own_chunks(void);
const Inputs *own_inputs(KernelId kernel);
// Fails, with the reason, when the device or the host cannot hold them.
bool own_buffers_fit(const Plan *plan, const Device *device, Error *error);

// Places the plan's buffers. It comes before a graph is captured, which holds their addresses.
bool own_buffers_place(const Plan *plan, Error *error);
// Gives each buffer its first contents again.
bool own_buffers_refill(cudaStream_t stream, Error *error);
// Adds what the buffers now hold, if there are any.
bool own_buffers_read(Outputs *outputs, cudaStream_t stream, Error *error);

void *own_buffer(KernelId kernel, int worker, int value);
// For a copy step that names a buffer: that buffer, its size, and the host's copy of its first
// contents.
void *own_copied_buffer(const Work *copy, int worker);
size_t own_copied_bytes(const Work *copy, int worker);
const void *own_upload_source(const Work *copy, int worker);
