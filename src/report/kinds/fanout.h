// What a fanout sweep comes to, in plain words.
#pragma once

#include "results/sweep.h"

// What each extra stream adds, from two rows or more.
typedef struct {
    double wall, submit;
} StreamCost;

StreamCost stream_cost(Rows by_streams);
// A sentence with no full stop.
Description stream_cost_text(StreamCost cost);

// The length at which rows, sorted by length, first reach a fraction of their ideal speed-up:
// 0 when the shortest does, and NAN when none does.
double length_to_reach(Rows by_length, double fraction);
