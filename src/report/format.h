// The formats that can go to stdout, and a run's experiments in each.
#pragma once

#include "report/document/document.h"
#include "results/sweep.h"

// JSON has every figure, and brief is JSON with only what the text shows.
typedef enum { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_BRIEF } Format;
extern const char *const format_names[];

static inline bool is_for_people(Format format) {
    return format == FORMAT_TEXT || format == FORMAT_MARKDOWN;
}

// Where to name the files that were written, since only the text format has room for that.
static inline FILE *notes_stream(FILE *out, Format format) {
    return format == FORMAT_TEXT ? out : stderr;
}

// As text or Markdown.
void print_and_free(FILE *out, Format format, Document *document);

// The two halves of a listing that `format_sweep` fills.
void format_begin(FILE *out, Format format);
void format_sweep(FILE *out, Format format, const Sweep *sweep, bool first);
void format_end(FILE *out, Format format);
