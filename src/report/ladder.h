// For plots/ladder.gp: times that span many powers of ten, a rung for each.
#pragma once

#include "results/study.h"

enum { MOST_RUNGS = 80 };

typedef struct {
    char name[96];
    int group; // its colour, from 0
    double bar, marks[2];
} Rung;

typedef struct {
    const char *title;
    const char *groups[3]; // their names in the key
    const char *marks[2];
    Rung rungs[MOST_RUNGS];
    int count;
} Ladder;

extern const char ladder_script[];
// Rungs past the limit are left off.
PRINTF_LIKE(3) void ladder_add(Ladder *ladder, Rung rung, const char *name_format, ...);
void write_ladder(FILE *out, const Study *study, const Ladder *ladder);
