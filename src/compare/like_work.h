// Two recordings can be compared only over the same work, and a pass of one need not be a pass of
// the other: eight kernels on one stream are eight passes, and on eight streams they are one.
#pragma once

#include "results/results.h"

// One GPU of one recording.
typedef struct {
    const GpuSummary *gpu;
    Totals totals;          // the first is that of the passes
    const Account *account; // or NULL, if the recording has none of this GPU
} Side;

typedef struct {
    bool is_by_pass;    // or else the windows are compared
    double scale;       // for the later window, where it holds more or fewer turns of the same loop
    bool goes_by_waits; // the later has more passes, and yet no more waits
} Basis;

static inline int passes_in(Side side) {
    return side.totals.at->count;
}

// Whether the passes of both are a profiler's steps.
bool both_have_steps(Side before, Side after);
// Then one of them is not its run's main work.
bool windows_hold_unlike_shares(Side before, Side after);
Basis basis_for(Side before, Side after);
// A folder of the first release has only the window's.
bool has_totals(Side side);
double launches_in(Side side);
// The total of the same kind and name, or NULL.
const Total *twin_in(Totals totals, const Total *total);
