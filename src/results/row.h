// One point's results: a row of summary.csv.
#pragma once

#include "analysis/verdict.h"
#include "run/executor.h"

extern const char *const source_names[];

typedef struct {
    int number; // its place in the whole sweep, from 1
    Point point;
    Source source;
    Status status;
    Figures figures;
    double speedup;
    Verdict verdict;
    Error note;
    double predicted; // the wall time, beside a measured one
    char device[NAME_SIZE];
} Row;

// Analyses an outcome.
Row row_from(int number, const Point *point, const Outcome *outcome, const Executor *executor);
bool row_has_figures(const Row *row);

void row_write_header(FILE *out);
void row_write(FILE *out, const Row *row);
bool row_read(const Csv *csv, Row *row, Error *error);
