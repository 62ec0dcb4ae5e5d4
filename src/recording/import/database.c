#include "recording/import/database.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"

// A sound file is read a hundred times faster, so only one that was made to loop meets this.
#define LEAST_TIME_ALLOWED (5 * SECOND)
#define TIME_ALLOWED_A_BYTE 1000 // ns

static int is_overdue(void *context) {
    return now_ns() > ((const Database *)context)->deadline;
}

static bool refuse(const Database *database, Error *error) {
    int code = sqlite3_errcode(database->handle);
    return FAIL(error, "the database is %s (%.200s); export it again",
                code == SQLITE_CORRUPT ? "cut off or damaged" : "unreadable",
                code == SQLITE_INTERRUPT ? "reading it takes too long"
                                         : sqlite3_errmsg(database->handle));
}

// As immutable, SQLite neither locks the file nor makes a journal beside it.
static bool open_file(Database *database, const char *path, Error *error) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return FAIL(error, "%s", strerror(errno));
    size_t size = 3 * strlen(path) + 32;
    char *uri = NEW(char, size);
    append(uri, size, "file:");
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++)
        append(uri, size, isalnum(*byte) ? "%c" : "%%%02X", *byte);
    append(uri, size, "?immutable=1");
    bool ok = sqlite3_open_v2(uri, &database->handle,
                              SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                              NULL) == SQLITE_OK;
    free(uri);
    database->size = facts.st_size;
    database->deadline = now_ns() + LEAST_TIME_ALLOWED + TIME_ALLOWED_A_BYTE * facts.st_size;
    return ok || refuse(database, error);
}

// An immutable database is read without the changes that wait in the files beside it.
static bool is_all_written(const char *path, Error *error) {
    Path log;
    struct stat facts;
    if (!realpath(path, log.text)) // a file with no name has nothing beside it
        return true;
    APPEND(log.text, "-wal");
    return stat(log.text, &facts) != 0 || facts.st_size == 0 ||
           FAIL(error,
                "part of it is still in the -wal file beside it. Close the program that has it "
                "open, or run: sqlite3 %s 'PRAGMA wal_checkpoint(TRUNCATE)'",
                path_for_shell(path).text);
}

static bool open_unpacked(Database *database, Input *input, Error *error) {
    Path path = temporary_template();
    int file = mkstemp(path.text);
    if (file < 0)
        return FAIL(error, "cannot create %s: %s", path.text, strerror(errno));
    FILE *out = must_exist(fdopen(file, "wb"));
    bool ok = input_write_rest(input, out, error) && open_file(database, path.text, error);
    unlink(path.text);
    fclose(out);
    return ok;
}

// SQLite keeps the file open, so it can be removed before the long part.
static bool open_exported(Database *database, Input *input, Error *error) {
    Exported exported;
    bool ok =
        nsys_export(&exported, input, error) && open_file(database, exported.database.text, error);
    nsys_export_remove(&exported);
    return ok;
}

static bool open_any(Database *database, Input *input, Error *error) {
    if (!is_a_database(input))
        return open_exported(database, input, error);
    if (!input_is_plain_file(input))
        return open_unpacked(database, input, error);
    return is_all_written(input->path, error) && open_file(database, input->path, error);
}

static bool restrain(Database *database, Error *error) {
    static const int switches[][2] = {{SQLITE_DBCONFIG_DEFENSIVE, 1},
                                      {SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0},
                                      {SQLITE_DBCONFIG_ENABLE_VIEW, 0},
                                      {SQLITE_DBCONFIG_ENABLE_TRIGGER, 0}};
    sqlite3 *handle = database->handle;
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    sqlite3_progress_handler(handle, 1000, is_overdue, database);
    bool ok = sqlite3_drop_modules(handle, NULL) == SQLITE_OK;
    for (int i = 0; ok && i < COUNT_OF(switches); i++)
        ok = sqlite3_db_config(handle, switches[i][0], switches[i][1], NULL) == SQLITE_OK;
    return (ok &&
            sqlite3_exec(handle, "PRAGMA cell_size_check = ON; SELECT 1 FROM sqlite_master LIMIT 1",
                         NULL, NULL, NULL) == SQLITE_OK) ||
           refuse(database, error);
}

bool database_open(Database *database, Input *input, Error *error) {
    *database = (Database){0};
    return open_any(database, input, error) && restrain(database, error);
}

void database_close(Database *database) {
    sqlite3_close(database->handle);
}

static bool count_rows(Database *database, const char *query, int *count, Error *error) {
    sqlite3_stmt *counting = NULL;
    bool ok = (sqlite3_prepare_v2(database->handle, query, -1, &counting, NULL) == SQLITE_OK &&
               sqlite3_step(counting) == SQLITE_ROW) ||
              refuse(database, error);
    *count = ok ? sqlite3_column_int(counting, 0) : 0;
    sqlite3_finalize(counting);
    return ok;
}

// A view, a virtual table and a generated column are each a stranger's program.
static bool holds_only_data(Database *database, const char *table, bool *exists, Error *error) {
    char query[256];
    int all = 0;
    int stored = 0;
    int generated = 0;
    SET_TEXT(query,
             "SELECT count(*) FROM sqlite_master WHERE name = '%s' COLLATE NOCASE AND type IN "
             "('table', 'view')",
             table);
    bool ok = count_rows(database, query, &all, error);
    APPEND(query, " AND rootpage > 0");
    ok = ok && count_rows(database, query, &stored, error);
    *exists = all > 0;
    if (ok && stored < all)
        return FAIL(error,
                    "%s is a view or a virtual table, which streamlab does not run; export the "
                    "report again",
                    table);
    SET_TEXT(query, "SELECT count(*) FROM pragma_table_xinfo('%s') WHERE hidden", table);
    return ok && count_rows(database, query, &generated, error) &&
           (generated == 0 ||
            FAIL(error,
                 "%s has a generated column, which streamlab does not run; export the report again",
                 table));
}

// Defaults of columns, and pages that are linked many times, could make a small file say much.
static bool is_within_its_size(Database *database, Error *error) {
    enum { LEAST_ROW_BYTES = 4, MOST_TEXT_A_BYTE = 2 }; // UTF-16 can grow by half
    database->read += LEAST_ROW_BYTES;
    return database->read <= MOST_TEXT_A_BYTE * database->size ||
           FAIL(error, "its rows hold more than the file has room for; export the report again");
}

bool database_read(Database *database, const char *table, CellsTaker *take, void *context,
                   Error *error) {
    bool exists = false;
    if (!holds_only_data(database, table, &exists, error))
        return false;
    if (!exists)
        return true;
    Cells cells = {.database = database};
    char query[128];
    SET_TEXT(query, "SELECT * FROM %s", table);
    if (sqlite3_prepare_v2(database->handle, query, -1, &cells.query, NULL) != SQLITE_OK)
        return refuse(database, error);
    int status = SQLITE_OK;
    bool ok = true;
    while (ok && (status = sqlite3_step(cells.query)) == SQLITE_ROW)
        ok = (take(context, &cells, error) && is_within_its_size(database, error)) ||
             FAIL_IN(error, "%s", table);
    ok = ok && (status == SQLITE_DONE || refuse(database, error));
    sqlite3_finalize(cells.query);
    lookup_free(&cells.places);
    return ok;
}

// Each name is searched for only once in a table.
static int place_of(Cells *cells, const char *column) {
    enum { UNSEARCHED = -2 };
    int *place = lookup_add(&cells->places, (uintptr_t)column, UNSEARCHED);
    if (*place == UNSEARCHED) {
        *place = NONE;
        for (int i = 0; i < sqlite3_column_count(cells->query); i++)
            if (strcasecmp(must_exist((void *)sqlite3_column_name(cells->query, i)), column) == 0)
                *place = i;
    }
    return *place;
}

bool has_cell(Cells *cells, const char *column) {
    int place = place_of(cells, column);
    return place != NONE && sqlite3_column_type(cells->query, place) != SQLITE_NULL;
}

int64_t number_at(Cells *cells, const char *column) {
    int place = place_of(cells, column);
    return place == NONE ? 0 : sqlite3_column_int64(cells->query, place);
}

const char *text_at(Cells *cells, const char *column) {
    int place = place_of(cells, column);
    const unsigned char *text = place == NONE ? NULL : sqlite3_column_text(cells->query, place);
    cells->database->read += text ? (int64_t)strlen((const char *)text) : 0;
    return text ? (const char *)text : "";
}
