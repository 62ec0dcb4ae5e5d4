// Everything that is made from a results folder: tables, conclusions, graphs, traces and the page.
#pragma once

#include "report/format.h"
#include "report/gnuplot.h"

typedef struct {
    int point;        // above 0: only that point's verdict, timeline graph and trace
    const char *only; // one experiment's name, or NULL for all
    bool graphs;
    bool page;
    bool full; // all of a recording's report, and not one screen
    Format format;
} ReportOptions;

// The tables go to `out`, and warnings to stderr.
ExitStatus report(FILE *out, const Results *results, ReportOptions options);

// What a recording's report shares with that.
ExitStatus no_such_point(const Results *results, int point);
// Names the results folder, and gives the stream on which to name the other files.
FILE *tell_of_results(FILE *out, const Results *results, Format format);
// Names the graphs' folder, or says why nothing was drawn.
ExitStatus end_drawing(FILE *out, const Results *results, Drawing drawing, const Error *error);
// Likewise for report.html. Gives `written`.
bool tell_of_page(FILE *out, const Results *results, bool written, const Error *error);
