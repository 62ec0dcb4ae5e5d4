// The executor that measures.
#pragma once

#include "experiment/executor/executor.h"
#include "recording/costs.h"

// Starts CUDA, with the start-up keys of `first`. NULL means that there is no usable GPU.
Executor *gpu_open(int device, const Point *first, Error *error);

// A device's facts, and what tracing costs on it, which stays unknown if it cannot be measured.
bool gpu_trace_costs(int device, Device *facts, TraceCosts *costs, Error *error);
