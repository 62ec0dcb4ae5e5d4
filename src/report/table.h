// The short table of an experiment's points.
#pragma once

#include "results/study.h"

typedef struct {
    const char *heading;
    Label (*cell)(const Row *row); // a column whose cells are all empty is left out
    bool left_aligned;
} Column;

extern const Column wall_column, interval_column, predicted_column, event_column, submit_column,
    peak_column, speedup_column, limit_column;

void print_table(FILE *out, const Study *study, const Column *const *columns);
