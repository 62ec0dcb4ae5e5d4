// The columns of the short tables.
#pragma once

#include "results/row.h"

typedef struct {
    const char *heading;
    const char *meaning;
    Label (*cell)(const Row *row); // with none, the cell is the `figure`
    size_t figure;                 // the offset of a double in a Row
    const char *format;            // for a figure that is not a time
    bool left_aligned;
} Column;

#define ROW_FIGURE(member) .figure = offsetof(Row, member)
#define OWN_FIGURE(index) ROW_FIGURE(figures.own.of[index])

// Those that several kinds share.
extern const Column wall_column, interval_column, predicted_column, latency_column, submit_column,
    peak_column, speedup_column, limit_column;

// Each is empty for NAN. A column whose cells are all empty is left out.
Label time_cell(double us);
Label number_cell(const char *format, double value);
