// report.html: one file that needs no other.
#pragma once

#include "report/document/document.h"
#include "results/results.h"

// Frees the document. `script` may be NULL.
bool page_write(const Results *results, const char *name, Document *page, const char *script,
                Error *error);
void add_graph(Document *page, const char *name, bool is_narrow, const char *svg);

// It holds the graphs that have been drawn from these results, now or earlier.
bool write_experiments_page(const Results *results, Error *error);
