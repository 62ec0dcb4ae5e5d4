// Each kind's own figures, by their places in OwnFigures.
#pragma once

#include "experiment/figures/figures.h"
#include "plan/timeline.h"

// kind = latency. Each median is followed by its two percentiles.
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

// kind = blocking: what a call does while a kernel is running.
enum {
    BLOCKING_IDLE,        // the call's time on an idle device
    BLOCKING_BEHIND_LONG, // and behind the longer kernel
    BLOCKING_LONG_LENGTH, // that kernel's length
    BLOCKING_BEHAVIOUR,   // a Behaviour
    BLOCKING_FIGURES,
};

typedef enum { BEHAVIOUR_AT_ONCE, BEHAVIOUR_SLOW, BEHAVIOUR_WAITS } Behaviour;
extern const char *const behaviour_names[];

#define AT_ONCE_US 30.0

// The call's time behind a kernel, and that kernel's length.
typedef struct {
    double call, length;
} Behind;

Behaviour behaviour_of(Behind shorter, Behind longer);

// kind = loop.
enum {
    LOOP_PASS_WORK,
    LOOP_PASS_OVERHEAD,
    LOOP_WASTED,    // those that found the list empty
    LOOP_COPY_WAIT, // the part of a copy call before the kernels ended
    LOOP_COPY_MOVE, // the rest of it
    LOOP_FIGURES,
};

// kind = pipeline: the least time that its work allows.
enum {
    PIPELINE_WHOLE_KERNEL, // on all the data, with no copies
    PIPELINE_COPIES,       // the two whole copies at once
    PIPELINE_BOUND,        // the longer of those
    PIPELINE_FIGURES,
};

// kind = side-by-side: what each of the two kernels loses to the other.
// For each kernel, as means over its launches.
enum {
    SIDE_ALONE,  // its time with the device to itself
    SIDE_WAITED, // from when its call and its stream let it start, until it did
    SIDE_RAN,    // from its start to its end
    SIDE_FIGURES,
};

// The first kernel's figures, then the other's, and then these.
enum {
    SIDES_OVERLAP = 2 * SIDE_FIGURES, // the time for which both were running
    SIDES_FIGURES,
};

static inline int side_figure(KernelId kernel, int figure) {
    return (kernel == KERNEL_OTHER) * SIDE_FIGURES + figure;
}

OwnFigures side_by_side_figures(const Timeline *timeline);
