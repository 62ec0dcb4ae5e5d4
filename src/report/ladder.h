// For plots/ladder.gp: times that span many powers of ten, a rung for each.
#pragma once

#include "results/sweep.h"

typedef struct {
    char name[96];
    int group; // its colour, from 0
    double bar, marks[2];
} Rung;

typedef struct {
    const char *title;
    const char *groups[3]; // their names in the key
    const char *marks[2];
    Rung *rungs;
    int count;
} Ladder;

extern const char ladder_script[];
PRINTF_LIKE(3) void ladder_add(Ladder *ladder, Rung rung, const char *name_format, ...);
// A long ladder is thinned evenly, and says so. This frees the rungs.
void write_ladder(FILE *out, const Sweep *sweep, Ladder *ladder);
