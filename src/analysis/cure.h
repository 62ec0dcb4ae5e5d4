// For a finding, the changes that should cure it.
#pragma once

#include "analysis/verdict.h"
#include "config/keys.h"

typedef struct {
    char change[sizeof(Description)]; // as keys; empty when nothing can be done
    char advice[320];                 // what to do in CUDA
} Remedy;

typedef struct {
    Point point;
    Remedy remedy;
} Cure;

enum { MOST_CURES = 3 };

typedef struct {
    Cure at[MOST_CURES];
    int count; // at least 1
} Cures;

// Each cure is one change, and has a possible plan.
Cures cures_for(const Point *point, const Verdict *verdict, const Timeline *timeline,
                const Device *device);
