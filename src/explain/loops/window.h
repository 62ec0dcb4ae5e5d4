// The window is the part of a recording that is explained. A program's start and end would only
// bury what it spends its life doing.
#pragma once

#include "explain/loops/steady.h"
#include "recording/cupti/stopwatch.h"

typedef enum {
    WINDOW_STEADY,
    WINDOW_PROFILED,
    WINDOW_RANGE,
    WINDOW_TIMES,
    WINDOW_WHOLE
} WindowKind;

// Zeroed, it asks for what lies between cudaProfilerStart and cudaProfilerStop, or else for the
// main part of the run.
typedef struct {
    WindowKind kind;
    const char *range;
    Interval times; // from the start of the recording
} WindowChoice;

// Fails, saying what the recording does hold, if the choice has none of its work.
bool window_is_possible(const Recording *recording, WindowChoice choice, Error *error);

// The trace must hold some work. `choice` becomes what was chosen, which is the usual window if its
// own has no work.
Interval choose_window(const Trace *trace, const SteadyLoops *steady, WindowChoice *choice);
// From the first call until just past the last end, so that work of no length there is inside.
Interval everything(const Trace *trace);
// From the first such range's start until the last has ended, and so has the work that it issued.
Interval span_of_ranges(const Trace *trace, const char *name);

// For the process with the most launches. The trace has not been narrowed yet.
Stopwatch stopwatch_for(const Trace *trace, Interval window);

// By task: the longest that the kernel took with no other beside it, or 0. A loop may never run a
// kernel alone, though its warm-up did. Free the list.
double *times_alone_before(const Trace *trace, double time);

// Leaves what happened within the window. Work and calls that cross its ends are cut there.
// The passes, of which there may be none, keep their operations.
void trace_narrow(Trace *trace, Interval window, Passes *passes);
