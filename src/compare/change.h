// How a point changed from one run to another.
#pragma once

#include "results/row.h"

typedef struct {
    double ratio; // of the wall times; NAN unless both have one
    double noise; // the fraction by which they could differ by chance
    bool broke;   // it had figures, and now it failed or was skipped
} Change;

Change change_between(const Row *before, const Row *after);
// Whether the two times differ by more than the noise.
bool change_is_real(Change change);
// `threshold` is a fraction.
bool change_is_regression(Change change, double threshold);
