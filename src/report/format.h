// A run's tables, in each format that can go to stdout.
#pragma once

#include "results/sweep.h"

typedef enum { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_MARKDOWN } Format;
extern const char *const format_names[];

// The two halves of a listing that `format_sweep` fills.
void format_begin(FILE *out, Format format);
void format_sweep(FILE *out, Format format, const Sweep *sweep, bool first);
void format_end(FILE *out, Format format);
