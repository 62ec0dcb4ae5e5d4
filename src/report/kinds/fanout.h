// What a fanout sweep comes to, in plain words.
#pragma once

#include "results/sweep.h"

// The length at which rows, sorted by length, first reach a fraction of their ideal speed-up:
// 0 when the shortest does, and NAN when none does.
double length_to_reach(Rows by_length, double fraction);
