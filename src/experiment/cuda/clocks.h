// Puts the device's timer on the host's clock.
#pragma once

#include <stdint.h>

#include "experiment/cuda/check.h"

// One instant on both clocks.
typedef struct {
    int64_t host, device;
    int64_t error; // they are within this of each other
    int64_t timer_step;
} ClockPair;

bool clocks_compare(cudaStream_t stream, ClockPair *pair, Error *error);

// The last pair if it is fresh, or else a new one.
bool clocks_recall(cudaStream_t stream, ClockPair *pair, Error *error);

// The clocks drift, so a device time is placed on the line through a pair before and a pair after.
int64_t clocks_to_host(ClockPair before, ClockPair after, int64_t device);
