// Reasons not to trust the numbers.
#pragma once

#include "results/results.h"

// A line each, after `lead`.
void print_warnings(FILE *out, const char *lead, const Results *results);
