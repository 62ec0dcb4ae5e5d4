// The plain readings of one timeline.
#pragma once

#include "timeline/timeline.h"

typedef struct {
    double wall;
    double submit; // from the first call until the host has issued everything
    double span;   // first kernel start to last kernel end; NAN with no kernel
    int peak;      // most kernels running at one instant
} Reading;

Reading timeline_reading(const Timeline *timeline);

// The device time that the longest worker needs alone. Its steps in a non-blocking stream can run
// beside those in the default stream, so the two are counted apart.
double longest_worker_time(const Timeline *timeline);

// A kernel's start or end. The timer moves in steps, of 1 us before Hopper, so what happens in one
// tick has no known order. It is sorted so as to show no overlap that is not certain.
typedef struct {
    double time;
    int span;
    int change; // +1 or -1
} KernelEdge;

KernelEdge *kernel_edges(const Timeline *timeline, int *count);
