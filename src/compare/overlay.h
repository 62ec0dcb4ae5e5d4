// The graphs of a comparison, with a line for each run.
#pragma once

#include "compare/match.h"
#include "report/graph.h"

// Draws the matched points of every run together, into `folder`.
Drawing overlay_draw(const Matching *matching, const Results *runs, const char *folder,
                     Error *error);
