// The parts of an experiment's report. Each adds its paragraphs to a document.
#pragma once

#include "report/document/document.h"
#include "results/sweep.h"

#define ALL_IN_SUMMARY "summary.csv has them all."

// table.c: a long sweep is thinned to about `most_rows`.
void tell_points(Document *out, const Sweep *sweep, int most_rows);

// conclusion.c: what an experiment comes to, or with `sweep->one_point` that point.
void tell_conclusion(Document *out, const Sweep *sweep);

// busy_host.c: nothing, where the host was quiet.
void tell_of_busy_host(Document *out, const Results *results);

// setting.c: as point_describe(), but of a kernel's arguments it gives only those that are swept.
Description brief_setting(const Sweep *sweep, const Row *row, KeySet shown);
// The line under a graph's title: the experiment's name, and the row's `fixed` keys.
void plot_caption(FILE *out, const Sweep *sweep, const Row *row, KeySet fixed);

// warnings.c: a paragraph each, after `lead`.
void tell_run_warnings(Document *out, const char *lead, const Results *results);

// findings.c
void tell_findings(Document *out, const Sweep *sweep);

// The command that exports a point, if it has one. The sentence that leads to it, and the change of
// keys, may be NULL.
void tell_export(Document *out, const char *lead, const Row *row, const char *change);

// One point's verdict, in full.
void tell_finding(Document *out, const Sweep *sweep, const Row *row);

// The points that have no figures, by reason.
void tell_missing(Document *out, const Sweep *sweep);
