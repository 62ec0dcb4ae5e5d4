// report.html: one file that needs no other.
#pragma once

#include "results/results.h"

// It holds the graphs that have been drawn from these results, now or earlier.
bool page_write(const Results *results, Error *error);

// The head and the foot of any page, and a graph between them.
bool page_open(Output *output, const Results *results, const char *name, Error *error);
void page_put_graph(FILE *out, const char *name, bool is_narrow, const char *svg);
bool page_close(Output *output, const Results *results, Error *error);
