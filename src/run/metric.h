// The figures that only some points have. docs/results.md says what each means.
#pragma once

#include <math.h>

typedef enum {
    METRIC_BUILD,
    METRIC_STARTED,
    METRIC_REGISTERS,
    METRIC_OCCUPANCY,
    // latency; each percentile follows its median
    METRIC_CONTEXT,
    METRIC_FIRST_LAUNCH,
    METRIC_CALL,
    METRIC_CALL_P90,
    METRIC_CALL_P99,
    METRIC_TO_START,
    METRIC_TO_START_P90,
    METRIC_TO_START_P99,
    METRIC_TRIP,
    METRIC_TRIP_P90,
    METRIC_TRIP_P99,
    METRIC_CPU_CALL,
    METRIC_QUEUE_DEPTH,
    // blocking
    METRIC_IDLE,
    METRIC_BEHIND_LONG,
    METRIC_LONG_LENGTH,
    // pipeline
    METRIC_THROUGHPUT,
    METRIC_WHOLE_KERNEL,
    METRIC_COPIES,
    METRIC_BOUND,
    // loop
    METRIC_PASS_WORK,
    METRIC_PASS_OVERHEAD,
    METRIC_WASTED,
    METRIC_COPY_WAIT,
    METRIC_COPY_MOVE,
    // trace
    METRIC_START_UP,
    METRIC_START_UP_LOADING,
    METRIC_BUSY,
    METRIC_KERNELS,
    METRIC_TRACING,
    METRIC_FOCUS,
    METRIC_COUNT,
} Metric;

// Times are in microseconds, and NAN where there is none.
typedef struct {
    double of[METRIC_COUNT];
} Metrics;

static inline Metrics no_metrics(void) {
    Metrics metrics;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        metrics.of[metric] = NAN;
    return metrics;
}
