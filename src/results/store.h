// Writes a results folder, a point at a time, so that whatever stops a run costs no finished point.
#pragma once

#include "results/results.h"

// Fails when `folder`, or with NULL results/, cannot take a new run. It makes nothing.
bool store_is_free(const char *folder, Error *error);

// Makes the folder that was `asked` for, or with NULL a new one under results/, named after
// the file at `path`.
bool store_create(const char *asked, const char *path, Path *folder, Error *error);

// Its two halves. The second is for a folder under results/.
bool store_claim(const char *asked, const char *path, Path *folder, Error *error);
void store_as_latest(const char *folder);

// The same for something that is not a run: the folder stays empty, and results/latest as it is.
bool store_make_folder(const char *asked, const char *path, Path *folder, Error *error);

// An experiment's tables, with no rows yet.
bool store_headers(const char *folder, Error *error);
bool store_row(const char *folder, const Row *row, const Outcome *outcome, Error *error);
bool store_proof(const char *folder, const Proof *proof, Error *error);

// Rewrites summary.csv in the order of the sweep: points finish in any order.
bool store_in_order(const Results *results, Error *error);
// Takes back what was made, for a run that came to nothing.
void store_abandon(const char *folder, bool keeps_folder);
