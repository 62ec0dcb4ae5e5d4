// The spans that a plan will leave, linked but not yet timed. An executor fills in the times.
#pragma once

#include "plan/plan.h"
#include "timeline/timeline.h"

// One step with the device to itself.
typedef struct {
    uint64_t effort; // what its kernel is told to do, to last `length`
    double alone;
    double block_alone;
    double mhz; // the SM clock meanwhile; NAN when the kernel is too short to tell
    Footprint footprint;
    int blocks_per_sm;
} Solo;

typedef struct {
    Solo steps[MOST_STEPS];
} Solos;

typedef struct {
    Timeline timeline;
    int *call_of; // by operation: the span of the call that issues it
    int *work_of; // by operation: its span on the device, or NONE
} Layout;

Layout layout_build(const Plan *plan, const Solos *solos);

// Frees all but the timeline, which becomes the caller's.
Timeline layout_finish(Layout *layout);
