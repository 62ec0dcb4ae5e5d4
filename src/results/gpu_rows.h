// A recording's summary.csv has a row for each GPU.
#pragma once

#include "explain/explanation.h"
#include "results/meta.h"

// The columns that only a recording fills, in the order in which they stand among the others.
extern const Field gpu_fields[];

// With NONE, every row.
void gpu_rows_print(FILE *out, const Explanation *explanation, const Meta *meta, int only);
// For an earlier release's folder. Also gives the explanation its note, and `meta` the program's
// name.
bool gpu_rows_read(Path path, Explanation *explanation, Meta *meta, Error *error);
json_t *gpu_to_json(const GpuSummary *gpu);
bool gpus_from_json(const json_t *list, Explanation *explanation, Error *error);
