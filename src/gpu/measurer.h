// The executor that measures.
#pragma once

#include "run/executor.h"

// Starts CUDA, with the start-up keys of `first`. NULL means that there is no usable GPU.
Executor *gpu_open(int device, const Point *first, Error *error);
