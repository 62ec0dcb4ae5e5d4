// The course of a run: start-up, one or more loops, and an end.
//
// Loading, compiling and tuning are start-up, however long, and even where they loop or slow a
// loop's early turns. Of the loops that remain, the longest is what the program spends its life on.
// But where they hold less than half of the rest, or the longest less than a third, no loop speaks
// for the program, and all of that is one stretch.
#pragma once

#include "explain/loops/passes.h"

typedef struct {
    Passes *loops; // in order; none if they hold too little
    int loop_count;
    int longest;   // of those, or NONE
    Interval main; // that loop, or else from the call for the first work to the end of the last
} SteadyLoops;

SteadyLoops steady_loops_of(const Trace *trace);
void steady_loops_free(SteadyLoops *steady);

// From the call that issues the first work within `bounds` to the end of the last.
Interval work_within(const Trace *trace, Interval bounds);
