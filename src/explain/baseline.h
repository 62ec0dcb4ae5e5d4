// A recorded program, ready to be edited and replayed. Only src/explain includes this.
#pragma once

#include "explain/explanation.h"
#include "model/simulate.h"

typedef struct {
    Trace trace;     // narrowed to the window, and with the tracer's cost taken out of its plan
    Machine machine; // likewise
    double time;     // its replay
    double traced;   // the replay with that cost left in
    double error;    // how far that is from the recorded time
} Baseline;

// findings.c: tries every fix.
void find_fixes(const Baseline *baseline, Explanation *explanation);
// limits.c: the verdict, from the findings or else from a limit that no fix removes.
void find_limit(const Baseline *baseline, Explanation *explanation);
