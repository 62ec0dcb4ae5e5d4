// A pass is one turn of the program's main loop: a training step, a frame or a request.
#pragma once

#include "trace/trace.h"

// Pass i has the operations from starts[i] up to starts[i + 1].
typedef struct {
    int *starts;
    int count; // 0 if nothing repeats
    double mean;
    double usual, spread; // the median of their times, and how far one typically lies from it
} Passes;

// From ProfilerStep, or else a named range that repeats, or else the launches themselves. The trace
// has been narrowed to the window. Free the starts.
Passes find_passes(const Trace *trace, Interval window);

// By pass, and one more: when all the work before it had ended. Free the list.
double *pass_boundaries(const Passes *passes, const Plan *plan, const OpTimes *times, double zero);
