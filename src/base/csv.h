// CSV as in RFC 4180, with users' text kept as text in a spreadsheet. The reader also takes a
// file as editors and spreadsheets save it again, and makes every cell printable.
#pragma once

#include <stdio.h>

#include "base/file.h"

enum { CSV_MOST_COLUMNS = 256 };

typedef struct {
    char *text;
    char *next;
    char separator;
    bool padded; // a space follows each separator
    int line;    // of the row in `cells`
    int column_count;
    const char *columns[CSV_MOST_COLUMNS + 1];
    char *cells[CSV_MOST_COLUMNS];
} Csv;

// Reads one row into `context`. The error gets the file and line put before it.
typedef bool CsvRowReader(const Csv *csv, void *context, Error *error);

bool csv_read(Path path, CsvRowReader *read_row, void *context, Error *error);

// The current row's cell under `column`, or NULL when the file has no such column.
const char *csv_cell(const Csv *csv, const char *column);

// A spreadsheet may have sorted the rows, so a file whose order matters numbers them in a column.
// This gives the current row's number, which is `usual` in a file without that column.
bool csv_row_number(const Csv *csv, const char *column, int usual, int *number, Error *error);
// Sorts the items that the rows became by those numbers.
void csv_restore_order(void *items, size_t size, const int *numbers, int count);

void csv_write_text(FILE *out, const char *text);
