// A round's samples as they were taken, and how they become readings and a timeline.
#pragma once

#include "cuda/clocks.h"
#include "cuda/rig.h"
#include "gpu/protocol.h"

// A sample, kept raw until the clocks have been compared again.
typedef struct {
    int64_t zero;
    CallTime *calls;
    KernelRecord *records;
} Raw;

typedef struct {
    const Plan *plan;
    const Solos *solos;
    const Device *device;
    Round *round;
    ClockPair before, after;
    Raw raws[ROUND_MOST_SAMPLES];
} Recording;

// Fills in the round, and gives the timeline of its middle sample.
Timeline recording_read(Recording *recording);
