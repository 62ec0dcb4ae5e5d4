// For an experiment's verdict, the changes that should cure it. A cure is the same point with one
// thing changed.
#pragma once

#include "experiment/config/edit.h"
#include "experiment/verdict/verdict.h"

typedef struct {
    char change[sizeof(Description)]; // as keys; empty when nothing can be done
    char advice[320];                 // what to do in CUDA
} Remedy;

typedef struct {
    Point point;
    Remedy remedy;
} Cure;

enum { MOST_CURES = 4 };

typedef struct {
    Cure at[MOST_CURES];
    int count;
} Cures;

// There is at least one. Each is one change and has a possible plan, or else is only words.
Cures cures_for(const Point *point, const Verdict *verdict, const Timeline *timeline,
                const Device *device);
