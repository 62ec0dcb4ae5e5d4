// Ways of launching the same work, compared.
#pragma once

#include "report/document/document.h"
#include "results/sweep.h"

#define MODE_KEYS (KEY_BIT(KEY_LAUNCH) | KEY_BIT(KEY_THREADS) | KEY_BIT(KEY_RESULT))

// Among rows that differ only in mode: the quickest that a program can use, or NULL; and the one
// to measure gains from, which is plain streams where the sweep has it.
const Row *best_mode(Rows modes);
const Row *plainest_mode(Rows modes);

// A contest is the rows that differ only in mode. This gives the first row of each contest at the
// most streams. Free the list.
Rows mode_contests(const Sweep *sweep);

// Names the best mode for each length, and what graphs and gates leave out of the wall time.
void tell_modes(Document *out, const Sweep *sweep);
