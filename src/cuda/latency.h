// kind = latency: what a launch costs, from a process's first to its steady ones.
#pragma once

#include <cuda_runtime_api.h>

#include "base/error.h"
#include "config/point.h"
#include "gpu/protocol.h"

// Must hold the process's first launch.
bool latency_round(const Point *point, Round *round, Error *error);
// The probe kernel with this many bytes of arguments, which writes its start time to `started`.
cudaError_t launch_probe(int64_t argument_bytes, void *started, cudaStream_t stream);

// Times launches before and after tracing is switched on, which lasts for the rest of the process.
bool tracing_cost(double *us, Error *error);
