// A row as a line of summary.csv.
#pragma once

#include "results/row.h"

void row_write_header(FILE *out);
void row_write(FILE *out, const Row *row);
bool row_read(const Csv *csv, Row *row, Error *error);
