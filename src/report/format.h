// A run's tables, in each format that can go to stdout.
#pragma once

#include "results/sweep.h"

typedef enum { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_MARKDOWN } Format;
extern const char *const format_names[];

// The two halves of a listing that `format_sweep` fills.
void format_begin(FILE *out, Format format);
void format_sweep(FILE *out, Format format, const Sweep *sweep, bool first);
void format_end(FILE *out, Format format);

// markdown.c
void print_markdown(FILE *out, const Sweep *sweep);

// Any text stays text.
void markdown_text(FILE *out, const char *text);
void markdown_heading(FILE *out, const char *name, const Meta *meta);
// It cuts the prose into its lines.
void markdown_prose(FILE *out, char *prose);

// terminal.c
void print_sweep(FILE *out, const Sweep *sweep);

// Each line of the prose keeps its indent.
void print_wrapped(FILE *out, const char *prose);
