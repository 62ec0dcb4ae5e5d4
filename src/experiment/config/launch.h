// The ways to submit an experiment's work, a row for each: how it shapes the plan, and which steps
// it cannot hold.
#pragma once

#include "experiment/config/steps.h"

typedef struct {
    const char *name;
    // Fails, with the reason, for a step that cannot go this way. NULL if any can.
    bool (*accepts)(const Point *point, const Step *step, Error *error);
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
