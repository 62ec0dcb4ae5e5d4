// The work of one process in the order of issue, as a text in which to look for loops.
#pragma once

#include "recording/trace/trace.h"

// The ways to tell launches apart. Shapes or streams may change from turn to turn, and a turn may
// launch everything twice, so no one way serves every program.
typedef enum {
    BY_SHAPE, // and for a kernel its stream
    BY_NAME,
    BY_NEIGHBOUR, // its name with that of the launch before, and any wait between them
    SORTINGS
} Sorting;

// A kernel, copy or memset is one launch, and so is a whole graph.
typedef struct {
    const Trace *trace;
    int process; // the one with the most work
    int count;
    int *ops;      // each one's first
    Interval *ran; // on the device
    bool *follows_wait;
    int *kinds[SORTINGS]; // numbered from 0
    int kind_counts[SORTINGS];
} Launches;

// Some launches in a row.
typedef struct {
    int first, end;
} Stretch;

Launches launches_of(const Trace *trace);
void launches_free(Launches *launches);

static inline double launch_called(const Launches *launches, int launch) {
    return launches->trace->times[launches->ops[launch]].called;
}

// The first that was issued at or after this time, or their count.
int launch_at(const Launches *launches, double time);
// From the first start to the last end, on the device.
Interval stretch_ran(const Launches *launches, Stretch stretch);
