// The window is the part of a recording that is explained. A program's start and end would only
// bury what it spends its life doing.
#pragma once

#include "trace/trace.h"

// What lies between cudaProfilerStart and cudaProfilerStop, or else the steady work. The trace must
// hold some work.
Interval choose_window(const Trace *trace);

// Leaves what happened within the window. Work and calls that cross its ends are cut there.
void trace_narrow(Trace *trace, Interval window);
