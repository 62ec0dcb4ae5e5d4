// A program's loops. Where they nest, only the outermost one with several like turns counts, or the
// steps that the profiler names.
#pragma once

#include "explain/phases/turns.h"

// In the order in which they ran. None overlaps another.
Loops find_loops(const Launches *launches);
void loops_free(Loops *loops);
