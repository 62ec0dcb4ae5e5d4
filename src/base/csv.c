#include "base/csv.h"

#include <string.h>

#include "base/alloc.h"
#include "base/units.h"

#define LARGEST_FILE ((size_t)GIB)

// A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
// The apostrophe is among them so that reading can undo it.
static bool needs_apostrophe(const char *text) {
    return text[0] && strchr("=+-@'", text[0]);
}

void csv_write_text(FILE *out, const char *text) {
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    fprintf(out, "%s%s", quote, needs_apostrophe(text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(quote, out);
}

// Unquotes the next cell in place, and returns the character that ended it.
static char take_cell(Csv *csv, char **cell) {
    char *from = csv->next;
    char *to = from;
    *cell = from;
    for (bool quoted = false; *from && (quoted || (*from != ',' && *from != '\n')); from++) {
        if (quoted && from[0] == '"' && from[1] == '"')
            *to++ = *from++;
        else if (*from == '"')
            quoted = !quoted;
        else if (quoted || *from != '\r')
            *to++ = *from;
    }
    char end = *from;
    *to = '\0';
    csv->next = from + (end != '\0');
    if (**cell == '\'' && needs_apostrophe(*cell + 1))
        ++*cell;
    return end;
}

static bool take_row(Csv *csv, int *count, Error *error) {
    csv->line++;
    char end = ',';
    for (*count = 0; end == ','; ++*count) {
        if (*count == CSV_MOST_COLUMNS)
            return FAIL(error, "more than %d columns", CSV_MOST_COLUMNS);
        end = take_cell(csv, &csv->cells[*count]);
    }
    return end == '\n' ||
           FAIL(error, "the file is cut off in this line; remove it to read the rest");
}

static bool read_rows(Csv *csv, CsvRowReader *read_row, void *context, Error *error) {
    if (!take_row(csv, &csv->column_count, error))
        return false;
    memcpy(csv->columns, csv->cells, (size_t)csv->column_count * sizeof *csv->cells);
    while (csv->next[strspn(csv->next, "\r\n")]) {
        int count = 0;
        if (!take_row(csv, &count, error))
            return false;
        if (count != csv->column_count)
            return FAIL(error, "%d cells under %d columns", count, csv->column_count);
        if (!read_row(csv, context, error))
            return false;
    }
    return true;
}

bool csv_read(Path path, CsvRowReader *read_row, void *context, Error *error) {
    Csv csv = {.text = text_file_read(path.text, LARGEST_FILE, error)};
    if (!csv.text)
        return false;
    csv.next = skip_bom(csv.text);
    bool ok =
        read_rows(&csv, read_row, context, error) || FAIL_IN(error, "%s:%d", path.text, csv.line);
    free(csv.text);
    return ok;
}

const char *csv_cell(const Csv *csv, const char *column) {
    int index = find_word(csv->columns, column);
    return index == NONE ? NULL : csv->cells[index];
}
