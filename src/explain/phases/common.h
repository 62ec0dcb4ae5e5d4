// The ranks of a job need not begin or end their recordings together. Only what all of them
// recorded shows who waits for whom.
#pragma once

#include "explain/phases/window.h"

// The rank whose phases stand for the job's: the one whose recording began last, or the one that
// spends clearly longer in the range that is asked for.
int reference_member(const Trace *trace, WindowChoice choice);

// Leaves the passes of its main loop that every rank recorded. Gives how many are lost at the end.
int keep_common_passes(const Trace *trace, Course *course);
