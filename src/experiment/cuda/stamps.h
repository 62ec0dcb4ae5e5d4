// What kernels' records say.
#pragma once

#include "kernels.h"
#include "plan/device.h"

typedef struct {
    int64_t start, end; // on the device's timer; for the user's kernel, on the host's clock
    double block_us;    // the mean; NAN for the user's kernel
    double mhz;         // NAN when the blocks were too short for the timer
} Stamps;

// One launch, which has `count` records of `blocks_each` blocks.
Stamps stamps_of(const KernelRecord *records, int count, int64_t blocks_each, const Device *device);
