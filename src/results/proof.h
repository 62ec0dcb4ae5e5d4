// A cure, and what happened when it was tried: a row of cures.csv.
#pragma once

#include "experiment/cures/cures.h"
#include "results/row.h"

#define REAL_GAIN 1.1 // short experiments drift by several percent within a run

typedef enum {
    EFFECT_HELPS,
    EFFECT_NO_HELP,
    EFFECT_NOT_TRIED, // the reruns were off
    EFFECT_NO_CURE,
    EFFECT_FAILED,
} Effect;

typedef struct {
    int number; // of the point that it was tried on
    int rank;   // among that point's cures, from 1; NONE from an earlier release
    Remedy remedy;
    Source source;
    Effect effect;
    double before;
    Estimate after;
    double latency_before, latency_after; // of the watched stream
    Limit limit;                          // afterwards
    double build;
    Error note;
    char device[NAME_SIZE];
} Proof;

extern const Field proof_fields[];

Proof proof_untried(const Row *before, const Cure *cure);
void proof_complete(Proof *proof, const Row *before, const Row *after);
