// Everything that is made from a results folder: tables, conclusions, graphs and traces.
#pragma once

#include "results/results.h"

// With `point` above 0, only that point's verdict, timeline graph and trace.
typedef struct {
    int point;
    bool graphs;
} ReportOptions;

// The text goes to `out`, and warnings to stderr.
ExitStatus report(FILE *out, const Results *results, ReportOptions options);
