// A comparison in words and figures.
#pragma once

#include "compare/match.h"

// Names the runs, and what differed in their machines.
void print_runs(FILE *out, const Results *runs, int run_count);
// Gives the number of regressions. With a `threshold` of NAN, nothing is one.
int print_matching(FILE *out, const Matching *matching, double threshold);
