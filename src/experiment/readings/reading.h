// The plain readings of one timeline.
#pragma once

#include "plan/timeline.h"

typedef struct {
    double wall;
    double submit;  // from the first call until the host has issued everything
    double span;    // first kernel start to last kernel end; NAN with no kernel
    int peak;       // most kernels running at one instant
    double latency; // of the watched worker; NAN with none
    double probe;   // the higher of the core's probes before and after; NAN if it was not probed
} Reading;

// `watched` is a worker, or NONE.
Reading timeline_reading(const Timeline *timeline, int watched);

// One worker's part in a timeline.
typedef struct {
    double asked; // when the call for its first work was made
    int last;     // its work that ended last, or NONE
} WorkerSpan;

WorkerSpan worker_span(const Timeline *timeline, int worker);

// The time that the hardware needs for a worker's work, with all that it waits for by signals and
// less what dependent launch may overlap; or for NONE, the longest such time. Its steps in a
// non-blocking stream can run beside those in the default stream, so the two are counted apart.
double longest_chain_time(const Timeline *timeline, int worker);

// A kernel's start or end. The timer moves in steps, of 1 us before Hopper, so what happens in one
// tick has no known order. It is sorted so as to show no overlap that is not certain.
typedef struct {
    double time;
    int span;
    int change; // +1 or -1
} KernelEdge;

KernelEdge *kernel_edges(const Timeline *timeline, int *count);
