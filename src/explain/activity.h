// How busy a device was, and with how many kernels at once.
#pragma once

#include "explain/gpu_summary.h"
#include "recording/trace/trace.h"

enum { MOST_LEVELS = 256, SLICES = 200 };

typedef struct {
    int kernels;
    double time; // for which exactly so many ran
} Level;

typedef struct {
    double start;
    double busy;    // the percentage of the slice with any kernel, copy or memset going on
    double kernels; // running at once, on average
} Slice;

typedef struct {
    Level levels[MOST_LEVELS];
    int level_count;
    Slice slices[SLICES];
    int slice_count;
} Activity;

// The trace has been narrowed to the window. This also sets those of the GPU's figures that say
// where its time went.
Activity activity_of(const Trace *trace, const Device *device, Interval window, GpuSummary *gpu);
