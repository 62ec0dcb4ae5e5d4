// An SQLite file from a stranger. It is opened read-only, and none of its views, triggers,
// virtual tables or generated columns runs.
#pragma once

#include <sqlite3.h>

#include "base/file.h"
#include "base/lookup.h"
#include "recording/import/input.h"

typedef struct {
    sqlite3 *handle;
    int64_t deadline;   // ns
    int64_t size, read; // in bytes
} Database;

// The current row of a table.
typedef struct {
    Database *database;
    sqlite3_stmt *query;
    Lookup places; // by the address of a column's name; NONE for one that the table lacks
} Cells;

typedef bool CellsTaker(void *context, Cells *cells, Error *error);

// The input is at its first piece, and is a database or else a report of Nsight Systems, which is
// exported. Close the database after a failure too.
bool database_open(Database *database, Input *input, Error *error);
void database_close(Database *database);
// A table that is not there has no rows.
bool database_read(Database *database, const char *table, CellsTaker *take, void *context,
                   Error *error);

// The column's name must be a string literal. An absent column and NULL both read as 0 or "".
bool has_cell(Cells *cells, const char *column);
int64_t number_at(Cells *cells, const char *column);
const char *text_at(Cells *cells, const char *column);

// nsys_export.c: only Nsight Systems can open its reports, so `nsys export` is run to make a
// database of one.
typedef struct {
    Path folder; // under TMPDIR; empty if it could not be made
    Path database;
} Exported;

// The input is at its first piece. Remove the export after a failure too: Ctrl-C waits for that.
bool nsys_export(Exported *exported, Input *input, Error *error);
void nsys_export_remove(const Exported *exported);
