// The columns of the short tables.
#pragma once

#include "results/row.h"

typedef struct {
    const char *heading;
    const char *meaning;
    Label (*cell)(const Row *row); // with none, the cell is the kind's own `figure`
    int figure;
    const char *format; // for a figure that is not a time
    bool left_aligned;
} Column;

// Those that several kinds share.
extern const Column wall_column, interval_column, predicted_column, latency_column, submit_column,
    peak_column, speedup_column, limit_column;

// Each is empty for NAN. A column whose cells are all empty is left out.
Label time_cell(double us);
Label wall_cell(const Row *row);
Label number_cell(const char *format, double value);
