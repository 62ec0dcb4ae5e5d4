// The same experiment in several runs, point by point. The first run is the baseline.
#pragma once

#include "compare/listing.h"
#include "report/graph.h"
#include "results/sweep.h"

typedef struct {
    Row row;                     // the baseline's; first, so that a Row pointer leads back here
    const Row *twins[MOST_RUNS]; // by run; NULL where it has no such point
} Match;

typedef struct {
    const Sweep *baseline;
    int run_count;
    KeySet identity; // the keys that tell points apart
    Match *matches;  // those that some other run has
    int count;
} Matching;

// Experiments are paired by name, or when each run has only one. Points are paired by the keys that
// either run sweeps, so that runs with another fixed setting can still be compared.
Matching matching_of(const Sweep *baseline, const Results *runs, int run_count);
void matching_free(Matching *matching);

// How many of the baseline's points with figures the run also has.
int matching_compared(const Matching *matching, int run);
// A point of the run that sets this fixed key otherwise than the baseline; or NULL.
const Match *matching_difference(const Matching *matching, int run, KeyId id);

// points.c: gives the number of regressions. With a `threshold` of NAN, nothing is one.
int tell_matching(Listing *listing, const Matching *matching, double threshold);

// overlay.c: draws the matched points of every run together, into `folder`.
Drawing overlay_draw(const Matching *matching, const Results *runs, const char *folder,
                     Error *error);
