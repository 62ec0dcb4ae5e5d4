// One point's results: a row of summary.csv.
#pragma once

#include <jansson.h>

#include "experiment/executor/executor.h"
#include "experiment/verdict/verdict.h"

extern const char *const source_names[];

// src/results/laws.c states them.
typedef enum {
    LAW_PLAN,
    LAW_ORDER,
    LAW_LEAST_TIME,
    LAW_PARTS,
    LAW_AGREEMENT,
    LAW_COUNT,
    LAW_NONE = NONE,
} Law;
extern const char *const law_names[];

typedef struct {
    int number; // its place in the whole sweep, from 1
    Point point;
    Source source;
    Status status;
    Law broken_law; // such a row has failed, and keeps its figures
    Figures figures;
    double speedup;
    Verdict verdict;
    Error note;
    double predicted; // the wall time, beside a measured one
    char device[NAME_SIZE];
} Row;

// Analyses an outcome, and holds it to the laws.
Row row_from(int number, const Point *point, const Outcome *outcome, const Executor *executor);
// Whether it has figures that can be used.
static inline bool row_has_figures(const Row *row) {
    return status_has_figures(row->status);
}

// Such as "(skipped)" for a row with no figures, and otherwise "".
const char *row_absence(const Row *row);

static inline double own_figure(const Row *row, int figure) {
    return row->figures.own.of[figure];
}

// The best speed-up that the row's work allows.
double ideal_speedup(const Row *row);

// Every figure and verdict is absent.
Row blank_row(int number, const Point *point, Source source, const Device *device);

// laws.c: for a row that has just been measured or predicted, before its verdict is fitted to the
// median.
void laws_check(Row *row, const Outcome *outcome);

// For a row that was read back. A pipeline stored by the first releases can hold a wrong bound.
void laws_check_stored(Row *row);

// summary.c
void row_write_header(FILE *out);
void row_write(FILE *out, const Row *row);
bool row_read(const Csv *csv, Row *row, Error *error);
// The same columns, with null for an empty cell.
json_t *row_to_json(const Row *row);
