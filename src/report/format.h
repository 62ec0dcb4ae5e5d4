// A run's tables, in each format that can go to stdout.
#pragma once

#include "results/study.h"

typedef enum { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_MARKDOWN } Format;
extern const char *const format_names[];

// The two halves of a listing that `format_study` fills.
void format_begin(FILE *out, Format format);
void format_study(FILE *out, Format format, const Study *study, bool first);
void format_end(FILE *out, Format format);
