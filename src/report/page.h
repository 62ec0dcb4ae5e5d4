// report.html: one file that needs no other.
#pragma once

#include "results/results.h"
#include <stdio.h>

// It holds the graphs that have been drawn from these results, now or earlier.
bool page_write(const Results *results, Error *error);

// The head and the foot of any page, and a graph between them.
bool page_open(Output *output, const Results *results, const char *name, Error *error);
void page_put_graph(FILE *out, const char *name, bool is_narrow, const char *svg);
bool page_close(Output *output, const Results *results, Error *error);

// html.c
void html_text(FILE *out, const char *text);
// `style` is a class, or NULL.
void html_element(FILE *out, const char *tag, const char *style, const char *text);
// Frees the prose. `style` is that of the paragraphs with no indent.
void html_prose(FILE *out, char *prose, const char *style);
