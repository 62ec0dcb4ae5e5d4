// Everything that is made from a results folder: tables, conclusions, graphs, traces and the page.
#pragma once

#include "report/format.h"

typedef struct {
    int point;        // above 0: only that point's verdict, timeline graph and trace
    const char *only; // one experiment's name, or NULL for all
    bool graphs;
    bool page;
    Format format;
} ReportOptions;

// The tables go to `out`, and warnings to stderr.
ExitStatus report(FILE *out, const Results *results, ReportOptions options);
