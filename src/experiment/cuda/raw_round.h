// A round's samples as they were taken, and how they become readings and a timeline.
#pragma once

#include "experiment/cuda/clocks.h"
#include "experiment/cuda/resources.h"
#include "experiment/measure/protocol.h"

// What the records of a launch say.
typedef struct {
    int64_t start, end; // on the device's timer; for the user's kernel, on the host's clock
    double block_us;    // the mean; NAN for the user's kernel
    double mhz;         // NAN when the blocks were too short for the timer
} Stamps;

// One launch, which has `count` records of `blocks_each` blocks.
Stamps stamps_of(const KernelRecord *records, int count, int64_t blocks_each, const Device *device);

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
