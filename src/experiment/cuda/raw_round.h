// A round's samples as they were taken, and how they become readings and a timeline.
#pragma once

#include "experiment/cuda/clocks.h"
#include "experiment/cuda/resources.h"
#include "experiment/measure/protocol.h"

// A sample, kept raw until the clocks have been compared again.
typedef struct {
    int64_t zero;
    double probe;
    CallTime *calls;
    KernelRecord *records;
    HostFunction *host_functions;
} RawSample;

typedef struct {
    const Plan *plan;
    const AloneTimes *alone_times;
    const Device *device;
    Round *round;
    ClockPair before, after;
    RawSample samples[ROUND_MOST_SAMPLES];
} RawRound;

// Fills in the round, and gives the timeline of its middle sample.
Timeline raw_round_read(RawRound *raw_round);
