// A pass is one turn of a loop: a training step, a frame or a request. It runs from the start of
// one turn to the start of the next, so it holds the host's work too. A turn starts once the host
// has come to it and all earlier work has ended.
#pragma once

#include "explain/loops/turns.h"

// Pass i has the operations from starts[i] up to starts[i + 1], and the time between those bounds.
typedef struct {
    int *starts;
    double *bounds;
    int count;       // 0 if nothing repeats
    int site;        // the line at which each starts, from 1; or 0
    bool are_steps;  // the profiler named them
    double *warm_up; // the starts of the loop's turns that came before them
    int warm_up_count;
} Passes;

Passes passes_of(const Launches *launches, const Turns *turns);
// Of the loop that takes longest, if that is nearly all of the window. The trace has been narrowed
// to it.
Passes find_passes(const Trace *trace, Interval window);
// What lies outside them counts for the nearest. Passes with no starts, as a job's, go by time.
int pass_holding(const Passes *passes, const Trace *trace, int op);
void passes_drop_first(Passes *passes, int count);
void passes_free(Passes *passes);

static inline Interval time_of_pass(const Passes *passes, int pass) {
    return (Interval){passes->bounds[pass], passes->bounds[pass + 1]};
}

static inline Interval time_of_passes(const Passes *passes) {
    return (Interval){passes->bounds[0], passes->bounds[passes->count]};
}

// Each is NAN with too few passes.
double mean_pass(const Passes *passes);
double deviation_of_passes(const Passes *passes);
double median_pass(const Passes *passes);
// How far a pass typically lies from the median.
double spread_of_passes(const Passes *passes, double middle);

// By pass, and one more: when all the work before it had ended. Free the list.
double *pass_boundaries(const Passes *passes, const Plan *plan, const OpTimes *times, double zero);
