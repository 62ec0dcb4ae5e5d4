// report.html: one file that needs no other.
#pragma once

#include "results/results.h"

// It holds the graphs that have been drawn from these results, now or earlier.
bool page_write(const Results *results, Error *error);
