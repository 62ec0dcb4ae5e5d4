// An SQLite file from a stranger. It is opened read-only, and none of its views, triggers,
// virtual tables or generated columns runs.
#pragma once

#include <sqlite3.h>

#include "recording/import/input.h"

enum { MOST_DATABASE_COLUMNS = 64 };

typedef struct {
    sqlite3 *handle;
    int64_t deadline;   // ns
    int64_t size, read; // in bytes
} Database;

// The current row of a table. A column is asked for by its place among the wanted names.
typedef struct {
    Database *database;
    sqlite3_stmt *query;
    int places[MOST_DATABASE_COLUMNS]; // NONE for one that the table lacks
} Cells;

typedef bool CellsTaker(void *context, const Cells *cells, Error *error);

// The input is at its first piece, and is a database or else a report of Nsight Systems, which is
// exported. Close the database after a failure too.
bool database_open(Database *database, Input *input, Error *error);
void database_close(Database *database);
// A table that is not there has no rows.
bool database_read(Database *database, const char *table, const char *const *wanted,
                   CellsTaker *take, void *context, Error *error);

// An absent column and NULL both read as 0 or "".
bool has_cell(const Cells *cells, int column);
int64_t number_at(const Cells *cells, int column);
const char *text_at(const Cells *cells, int column);
