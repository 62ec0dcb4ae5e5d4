// The timeline that a plan leaves, given the times that an executor found or that were recorded.
#pragma once

#include "plan/plan.h"
#include "plan/timeline.h"

// One step with the device to itself.
typedef struct {
    uint64_t effort; // what its kernel is told to do, to last `length`
    double time;
    double block_time;
    double mhz; // the SM clock meanwhile; NAN when the kernel is too short to tell
    Footprint footprint;
    int blocks_per_sm;
    double us_a_byte; // of a copy's or a memset's bulk form; 0 if that was not timed
    // For a host function of the user's, whose longest kernel gives the footprint:
    int launches; // 0 for anything else
    int grid;
    bool waits; // for the GPU
} Alone;

// The time of a copy or a memset alone includes what starting it costs, and the staging of pageable
// memory. This form of it has little of either, and so shows what the hardware can do.
Work bulk_form(Work work);

typedef struct {
    Alone of[MOST_STEPS]; // by task
    int sms;              // the device's
} AloneTimes;

// One operation's call, and its work on the device.
typedef struct {
    double called, returned;
    double start, end;
    double block_time;
} OpTimes;

// When the last work has ended, and the last call has returned in the threads that issue work. The
// others only serve those, for as long as they run.
double plan_end(const Plan *plan, const OpTimes *times);

// `times` has one for each operation. A recorded plan has no times alone, and takes NULL.
Timeline layout_timeline(const Plan *plan, const AloneTimes *alone_times, const OpTimes *times);
