// Prose is a paragraph to a line. Its indent, 0, 2 or 4, says what it belongs to, and each format
// lays it out in its own way.
#pragma once

#include <stdio.h>

#include "results/results.h"
#include "results/sweep.h"

PRINTF_LIKE(3) void say(FILE *out, int indent, const char *format, ...);

// A line that starts with this is a command to copy, so no format wraps it. Text from strangers
// cannot start so, as it has been made printable.
#define COMMAND_MARK '\t'

// "measured on NVIDIA H200".
Description provenance(const Meta *meta);
// conclusion.c: what an experiment comes to, or with `sweep->one_point` that point. Free it.
char *conclusion_of(const Sweep *sweep);

// busy_host.c: prose, which is empty where the host was quiet. Free it.
char *busy_host_note(const Results *results);

// setting.c: as point_describe(), but of a kernel's arguments it gives only those that are swept.
Description brief_setting(const Sweep *sweep, const Row *row, KeySet shown);

// warnings.c: a line each, after `lead`.
void print_warnings(FILE *out, const char *lead, const Results *results);

// findings.c
void print_findings(FILE *out, const Sweep *sweep);

// The command that exports a point, if it has one. The sentence that leads to it, and the change of
// keys, may be NULL.
void print_export(FILE *out, const char *lead, const Row *row, const char *change);

// One point's verdict, in full.
void print_finding(FILE *out, const Sweep *sweep, const Row *row);

// The points that have no figures, by reason.
void print_missing(FILE *out, const Sweep *sweep);
