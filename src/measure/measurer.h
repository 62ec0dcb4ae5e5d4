// The executor that measures.
#pragma once

#include "executor/executor.h"

// Starts CUDA, with the start-up keys of `first`. NULL means that there is no usable GPU.
Executor *gpu_open(int device, const Point *first, Error *error);

// A device's facts, and the microseconds that tracing adds to a launch on it, or NAN.
bool gpu_tracing_cost(int device, Device *facts, double *us, Error *error);
