// Whether a kernel that was ready had room on any SM, beside the kernels that were running.
#pragma once

#include "experiment/verdict/index.h"

typedef struct {
    int resource;      // the SmResource that ran out, or NONE if there was room
    int64_t set_aside; // if the SMs' split with the cache was at fault, its shared memory; or 0
} Shortage;

// Just before the kernel `holder` ended. Blocks are taken to be spread evenly over the SMs.
Shortage shortage_for(const TimelineIndex *indexed, int kernel, int holder);
