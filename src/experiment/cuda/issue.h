// The timed part: a plan's operations, as CUDA calls.
#pragma once

#include "experiment/cuda/resources.h"

// Issues those of the operations from `first` up to `end` that are the thread's, timing each.
bool issue_ops(Resources *resources, int thread, int first, int end, Error *error);

// Captures the plan's graph and gets it ready to launch.
bool build_graph(Resources *resources, Error *error);
