#include "experiment/cuda/stamps.h"

#include <math.h>
#include <sys/param.h>

enum { STEPS_TO_READ_THE_CLOCK = 200 };

Stamps stamps_of(const KernelRecord *records, int count, int64_t blocks_each,
                 const Device *device) {
    Stamps stamps = {.start = INT64_MAX};
    double ns = 0;
    double cycles = 0;
    for (const KernelRecord *record = records; record < records + count; record++) {
        stamps.start = MIN(stamps.start, (int64_t)record->first_start);
        stamps.end = MAX(stamps.end, (int64_t)record->last_end);
        ns += (double)record->block_ns;
        cycles += (double)record->block_cycles;
    }
    stamps.block_us = cycles > 0 ? ns / 1e3 / (double)blocks_each / count : NAN;
    bool readable = stamps.block_us >= STEPS_TO_READ_THE_CLOCK * device->timer_step_us;
    stamps.mhz = readable ? cycles / ns * 1e3 : NAN;
    return stamps;
}
