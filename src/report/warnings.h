// Reasons not to trust the numbers.
#pragma once

#include "results/results.h"

void print_warnings(FILE *out, const Results *results);
