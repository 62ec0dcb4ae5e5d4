// The ways to submit an experiment's work, a row for each: how it shapes the plan.
#pragma once

#include "experiment/config/point.h"

typedef struct {
    const char *name;
    bool one_stream; // every worker shares it
    bool gated;      // all is queued behind a gate, so it is a diagnostic and never a speed-up
    bool graph;
    bool threads;
    bool fused; // one launch holds every worker's blocks
} LaunchMode;

extern const LaunchMode launch_modes[];

static inline const LaunchMode *launch_of(const Point *point) {
    return &launch_modes[point->launch];
}
