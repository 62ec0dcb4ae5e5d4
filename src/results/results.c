#include "results/results.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "results/traced.h"

static int compare_numbers(const void *left, const void *right) {
    return ((const Row *)left)->number - ((const Row *)right)->number;
}

static bool read_row(const Csv *csv, void *context, Error *error) {
    Results *results = context;
    Row row;
    if (results->row_count == MOST_POINTS)
        return FAIL(error, "over the limit of %d points", MOST_POINTS);
    if (!row_read(csv, &row, error))
        return false;
    laws_check_stored(&row);
    PUSH(results->rows, results->row_count, row);
    return true;
}

static bool read_proof(const Csv *csv, void *context, Error *error) {
    Results *results = context;
    Proof proof;
    if (!fields_read_cells(csv, proof_fields, &proof, error))
        return false;
    PUSH(results->proofs, results->proof_count, proof);
    return true;
}

static void sort_proofs(Proof *proofs, int count) {
    int *ranks = NEW(int, count);
    for (int i = 0; i < count; i++)
        ranks[i] = MAX(0, proofs[i].rank);
    csv_restore_order(proofs, sizeof *proofs, ranks, count);
    free(ranks);
}

bool results_read(Results *results, const char *folder, Error *error) {
    *results = (Results){.folder = folder, .rows = NEW(Row, 0)};
    if (!meta_read(folder, &results->meta, error))
        return false;
    if (results->meta.source == SOURCE_TRACED)
        return explanation_read(folder, results->explanation = NEW(Explanation, 1), &results->meta,
                                error);
    bool ok = csv_read(path_in(folder, "summary.csv"), read_row, results, error) &&
              csv_read(path_in(folder, "cures.csv"), read_proof, results, error);
    qsort(results->rows, (size_t)results->row_count, sizeof *results->rows, compare_numbers);
    sort_proofs(results->proofs, results->proof_count);
    return ok;
}

void results_free(Results *results) {
    free(results->rows);
    free(results->proofs);
    explanation_free(results->explanation);
}
