// A row as a line of summary.csv.
#pragma once

#include <jansson.h>

#include "results/row.h"

void row_write_header(FILE *out);
void row_write(FILE *out, const Row *row);
bool row_read(const Csv *csv, Row *row, Error *error);
// The same columns, with null for an empty cell.
json_t *row_to_json(const Row *row);
