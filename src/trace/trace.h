// A trace is a recorded program as a plan, with the time at which each operation was seen.
//
// The plan says what the program asked of CUDA. It has no durations yet: those take the model's
// rules to work out, which src/explain does.
#pragma once

#include "plan/order.h"
#include "timeline/interval.h"
#include "timeline/layout.h"
#include "trace/recording.h"

// The host's clock and the device's agree to within this, and what follows from an event comes
// within this of it.
#define CLOCK_SLACK_US 20.0

typedef struct {
    Plan plan;
    OpTimes *times; // by operation, from the program's start
    Interval
        profiled; // from cudaProfilerStart to cudaProfilerStop; `from` is NAN with no such call
    Interval *page_faults;
    int page_fault_count;
} Trace;

// This uses up the records. The plan borrows the recording's names.
Trace trace_of(Recording *recording);
void trace_free(Trace *trace);

// When the last of what the edges lead to ended: either the host's waits, or all the others.
double last_end(const Trace *trace, Edges edges, bool of_host_waits);
