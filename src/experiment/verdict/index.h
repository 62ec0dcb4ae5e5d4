// A timeline indexed for the question "what else was going on at that time?"
#pragma once

#include "experiment/readings/reading.h"

// Running totals up to a kernel's start or end, and the state from there to the next.
typedef struct {
    double time;
    double capped_so_far, full_so_far, busy_so_far;
    int starts_so_far;
    bool capped; // as many kernels as the device can hold
    bool full;   // no room on the SMs
    bool busy;   // some kernel is running
} Moment;

typedef struct {
    const Timeline *timeline;
    const Device *device;
    Moment *moments;
    int moment_count;
    int *by_end; // the kernels, copies and memsets, sorted by end
    int work_count;
    int *previous_call;  // by span: the same thread's call before it
    int *barrier;        // by span: what the legacy default stream's rules make it wait for
    int *follower;       // by span: the next work or timing event in its stream
    bool launches_block; // every launch call outlasted its kernel
} TimelineIndex;

TimelineIndex index_build(const Timeline *timeline, const Device *device);
void index_free(TimelineIndex *indexed);

static inline const Span *span_at(const TimelineIndex *indexed, int index) {
    return &indexed->timeline->spans[index];
}

// How the device spent a stretch of time.
typedef struct {
    double capped, full, busy;
    int kernel_starts;
} Load;

Load load_between(const TimelineIndex *indexed, double from, double to);

// The position in `by_end` of the last work to end by `time`, or NONE.
int last_ended_by(const TimelineIndex *indexed, double time);
