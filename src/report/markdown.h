// An experiment for a forum post.
#pragma once

#include "results/sweep.h"

void print_markdown(FILE *out, const Sweep *sweep);

// Any text stays text.
void markdown_text(FILE *out, const char *text);
void markdown_heading(FILE *out, const char *name, const Meta *meta);
// It cuts the prose into its lines.
void markdown_prose(FILE *out, char *prose);
