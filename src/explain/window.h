// The window is the part of a recording that is explained. A program's start and end would only
// bury what it spends its life doing.
#pragma once

#include "cupti/stopwatch.h"
#include "figures/trace.h"
#include "trace/trace.h"

// Zeroed, it asks for what lies between cudaProfilerStart and cudaProfilerStop, or else for the
// steady work.
typedef struct {
    WindowKind kind;
    const char *range;
    Interval times; // from the start of the recording
} WindowChoice;

// Fails, saying what the recording does hold, if the choice has none of its work.
bool window_is_possible(const Recording *recording, WindowChoice choice, Error *error);

// The trace must hold some work. `choice` becomes what was chosen, which is the usual window if its
// own has no work.
Interval choose_window(const Trace *trace, WindowChoice *choice);

// For the process with the most launches. The trace has not been narrowed yet.
Stopwatch stopwatch_for(const Trace *trace, Interval window);

// Leaves what happened within the window. Work and calls that cross its ends are cut there.
void trace_narrow(Trace *trace, Interval window);
