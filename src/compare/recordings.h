// Two recordings side by side: what changed for a pass, in all and by kernel, copy and call.
#pragma once

#include "results/results.h"

// Whether the folder is of a recording, and has what such a comparison needs.
bool has_totals(const Results *results);
// Gives whether `after` is a regression. With a `threshold` of NAN, nothing is one.
bool print_changes(FILE *out, const Results *before, const Results *after, char letter,
                   double threshold);
