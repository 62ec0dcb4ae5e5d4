// The short table of an experiment's points, as cells that each format lays out in its own way.
#pragma once

#include "report/columns.h"
#include "results/sweep.h"

enum { MOST_COLUMNS = KEY_COUNT + 16 };

typedef struct {
    Column column;
    KeyId key; // KEY_COUNT unless the column is a key's
    int width;
} Shown;

typedef struct {
    Rows rows;
    Shown columns[MOST_COLUMNS];
    int column_count;
    char footnotes[2][128]; // each may be empty
} Table;

// A long sweep is thinned to about `most_rows`. Free the table's rows.
Table table_of(const Sweep *sweep, int most_rows);
// With no row, the heading.
Description table_cell(const Shown *shown, const Row *row);
