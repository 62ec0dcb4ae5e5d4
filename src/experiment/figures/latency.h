// The figures of kind = latency. Each median is followed by its two percentiles.
#pragma once

#include "experiment/figures/figures.h"

enum {
    LATENCY_CONTEXT, // creating it
    LATENCY_FIRST_LAUNCH,
    LATENCY_CALL, // the launch call
    LATENCY_CALL_P90,
    LATENCY_CALL_P99,
    LATENCY_TO_START, // from the call to the kernel's start
    LATENCY_TO_START_P90,
    LATENCY_TO_START_P99,
    LATENCY_TRIP, // a launch and the wait for it
    LATENCY_TRIP_P90,
    LATENCY_TRIP_P99,
    LATENCY_CPU_CALL,
    LATENCY_QUEUE_DEPTH,
    LATENCY_FIGURES,
};
