// report.html: one file that needs no other.
#pragma once

#include "results/results.h"

// With `has_graphs`, they have been drawn, and go into the page.
bool page_write(const Results *results, bool has_graphs, Error *error);
