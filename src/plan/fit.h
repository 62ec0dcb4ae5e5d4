// What a plan needs of a device, and whether the device has it.
#pragma once

#include "plan/device.h"
#include "plan/plan.h"

#define BUFFER_ALIGNMENT ((size_t)256)
enum { SHARED_WITHOUT_OPT_IN = 48 * 1024 }; // bytes a block
enum { TABLE_OVER_CACHE = 8 };              // the memory kernel's table, in sizes of the L2 cache

// What was asked for, raised to what the kernel needs.
int64_t shared_bytes(const Work *work);

// With the most registers that a built-in kernel can have.
Footprint footprint_of(const Work *work);

// With its own registers, where they were recorded.
Footprint footprint_of_task(const Task *task);

// Where each worker's buffer starts: it is as large as the worker's largest copy or memset. One
// more offset follows, which is the total. Free the list.
size_t *buffer_offsets(const Plan *plan);
int64_t buffer_bytes(const Plan *plan);

// What the memory kernel reads: a power of two, several times the size of the cache.
int64_t table_bytes(const Device *device);
// The most that the steps hold at once, from the stream-ordered pool or else from cudaMalloc.
int64_t peak_allocated(const Plan *plan, bool pooled);
// The most device memory that the plan holds at once: its buffers, that table, and its allocations.
int64_t device_bytes(const Plan *plan, const Device *device);

bool kernel_fits(const Work *work, const Device *device, Error *error);
// Fails, naming the limit, when the device cannot launch a kernel, hold the memory, or offer a
// control.
bool plan_fits(const Plan *plan, const Device *device, Error *error);
