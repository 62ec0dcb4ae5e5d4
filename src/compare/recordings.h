// Two recordings side by side: what changed for a pass, in all and by kernel, copy and call.
#pragma once

#include "compare/listing.h"

typedef struct {
    int compared, regressions; // GPUs
    bool are_unlike;           // the two cannot be set side by side
} Changes;

// With a `threshold` of NAN, nothing is a regression.
Changes tell_changes(Listing *listing, const Results *before, const Results *after, char letter,
                     double threshold);
