// One experiment's rows, and the ways that tables, conclusions and graphs slice them.
#pragma once

#include "results/results.h"

typedef struct {
    const Row **at;
    int count;
} Rows;

typedef struct {
    const Results *results;
    const char *name;
    int index;        // among the folder's experiments, from 0
    bool alone;       // it is the only one
    bool one_point;   // it has been narrowed to one row
    bool is_in_doubt; // a row breaks a law, so nothing may be concluded
    KindId kind;
    Rows all;
    Rows good;        // those with figures
    KeySet swept;     // the keys that differ between rows
    const Row *after; // where the next experiment starts
} Sweep;

// Steps through the experiments, from a zeroed sweep. At the end nothing is left to free.
bool sweep_next(Sweep *sweep, const Results *results);
void sweep_free(Sweep *sweep);

// Whether it is the experiment that --only names. NULL stands for any.
bool sweep_is_chosen(const Sweep *sweep, const char *only);
// Fails, naming the nearest, when no experiment has this name. NULL stands for any.
bool has_experiment(const Results *results, const char *name, Error *error);

void rows_free(Rows *rows);
// The keys that differ between rows in which they are not idle.
KeySet rows_swept(Rows rows);
// These give NULL when there is no such row.
const Row *rows_quickest(Rows rows);
const Row *quickest_with(Rows rows, KeyId key, int64_t value);

// Each of these gives a new list. The rows that differ from `like` in no key but the `loose` ones:
Rows rows_like(Rows rows, const Row *like, KeySet loose);

// The first row of each group that differs only in the `loose` keys:
Rows rows_distinct(Rows rows, KeySet loose);
// The worst row of each distinct finding, the worst of all first:
Rows rows_with_findings(Rows rows);

// These work in place.
void rows_sort_by(Rows *rows, KeyId key);
void rows_keep_largest(Rows *rows, KeyId key);
void rows_thin(Rows *rows, int most); // evenly, keeping both ends

// The row that has the most to show: the worst finding, or else the last row. With no verdicts,
// the quickest.
const Row *sweep_featured(const Sweep *sweep);
