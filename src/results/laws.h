// The laws that every result obeys, whatever the GPU. A row that breaks one is wrong somewhere, so
// it fails, keeps its figures for a reader to look into, and says which law it broke.
#pragma once

#include "results/row.h"

// For a row that has just been measured or predicted, before its verdict is fitted to the median.
void laws_check(Row *row, const Outcome *outcome);

// For a row that was read back. A pipeline stored by the first releases can hold a wrong bound.
void laws_check_stored(Row *row);
