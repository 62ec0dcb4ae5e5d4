// A results folder, read back. Every table and graph comes from this.
#pragma once

#include "explain/explanation.h"
#include "results/meta.h"
#include "results/proof.h"

typedef struct {
    const char *folder;
    Meta meta;
    Row *rows; // an experiment's, by number
    int row_count;
    Proof *proofs;
    int proof_count;
    Explanation *explanation; // NULL unless a program was traced
} Results;

// Free them after a failure too.
bool results_read(Results *results, const char *folder, Error *error);
void results_free(Results *results);

static inline bool results_are_unfinished(const Results *results) {
    return !results->explanation && results->row_count < results->meta.points;
}

static inline Path timeline_path(const char *folder, int number) {
    return path_in(folder, label("timelines/%d.csv", number).text);
}
