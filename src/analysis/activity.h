// How busy the device was, and with how many kernels at once.
#pragma once

#include "analysis/index.h"
#include "timeline/interval.h"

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
    double busy;
    Level levels[MOST_LEVELS];
    int level_count;
    Slice slices[SLICES];
    int slice_count;
} Activity;

Activity activity_of(const TimelineIndex *indexed, Interval stretch);
