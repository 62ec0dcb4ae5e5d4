#include "base/csv.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/printable.h"
#include "base/units.h"

#define LARGEST_FILE ((size_t)GIB)

// A spreadsheet runs a cell that starts with one of these, even after spaces, unless an apostrophe
// comes first. The apostrophe is among them so that reading can undo it.
static bool needs_apostrophe(const char *text) {
    text += strspn(text, " \t");
    return text[0] && strchr("=+-@'", text[0]);
}

// In many countries a spreadsheet parts cells at semicolons too.
void csv_write_text(FILE *out, const char *text) {
    const char *quote = strpbrk(text, ",;\t\"\r\n") ? "\"" : "";
    fprintf(out, "%s%s", quote, needs_apostrophe(text) ? "'" : "");
    while (*text) {
        int cut = cut_letter_length(text);
        if (*text == '"')
            fputc('"', out);
        if (cut == 0)
            fputc(*text, out);
        text += cut > 0 ? cut : 1;
    }
    fputs(quote, out);
}

// Where a spreadsheet parts cells with semicolons, it writes "1,5" for 1.5.
static void restore_decimal_point(char *cell) {
    char *comma = strchr(cell, ',');
    if (comma && comma > cell && comma == strrchr(cell, ',') &&
        !cell[strspn(cell, "0123456789,E+-")])
        *comma = '.';
}

// Unquotes the next cell in place, and returns the character that ended it: a separator, '\n', or
// at the end of the file '\0', unless a quote is still open.
static char take_cell(Csv *csv, char **cell) {
    char *from = csv->next + (csv->padded && *csv->next == ' ');
    char *to = from;
    bool quoted = false;
    *cell = from;
    for (; *from && (quoted || (*from != csv->separator && *from != '\n' && *from != '\r'));
         from++) {
        if (quoted && from[0] == '"' && from[1] == '"')
            *to++ = *from++;
        else if (*from == '"')
            quoted = !quoted;
        else
            *to++ = *from;
    }
    char end = (char)(quoted ? '"' : *from == '\r' ? '\n' : *from);
    csv->next = from + (*from != '\0') + (from[0] == '\r' && from[1] == '\n');
    *to = '\0';
    *cell += **cell == '\'' && needs_apostrophe(*cell + 1);
    make_printable(*cell);
    if (csv->separator == ';')
        restore_decimal_point(*cell);
    return end;
}

// A last row with no line end is whole if it has all its cells.
static bool take_row(Csv *csv, int *count, Error *error) {
    csv->line++;
    char end = csv->separator;
    for (*count = 0; end == csv->separator; ++*count) {
        if (*count == CSV_MOST_COLUMNS)
            return FAIL(error, "more than %d columns", CSV_MOST_COLUMNS);
        end = take_cell(csv, &csv->cells[*count]);
    }
    return end == '\n' || (end == '\0' && *count >= csv->column_count) ||
           FAIL(error, "the file is cut off in this line; remove it to read the rest");
}

// Spreadsheets write an empty row as its separators.
static bool has_more_rows(Csv *csv) {
    for (;; csv->line++) {
        char *end = csv->next + strspn(csv->next, ",;\t \"");
        if (*end != '\n' && *end != '\r')
            return *end != '\0';
        csv->next = end + 1 + (end[0] == '\r' && end[1] == '\n');
    }
}

static bool take_header(Csv *csv, Error *error) {
    if (!has_more_rows(csv))
        return FAIL(error, "the file is empty");
    if (starts_with(csv->next, "sep=")) { // Excel's hint
        csv->next += strcspn(csv->next, "\r\n");
        has_more_rows(csv);
    }
    const char *separator = csv->next + strcspn(csv->next, ",;\t|\r\n");
    csv->separator = *separator;
    if (strchr("\r\n", csv->separator))
        return FAIL(error, "the first line must name the columns, with commas between them");
    csv->padded = separator[1] == ' ';
    int count = 0;
    bool ok = take_row(csv, &count, error);
    for (; ok && csv->column_count < count; csv->column_count++)
        csv->columns[csv->column_count] = trim(csv->cells[csv->column_count]);
    return ok;
}

static bool fills_the_columns(const Csv *csv, int count, Error *error) {
    return count == csv->column_count ||
           FAIL(error, "%d cell%s under %d column%s%s", count, plural(count), csv->column_count,
                plural(csv->column_count),
                count > 2 * csv->column_count ? "; the first line must name the columns" : "");
}

static bool read_rows(Csv *csv, CsvRowReader *read_row, void *context, Error *error) {
    bool ok = take_header(csv, error);
    for (int count = 0; ok && has_more_rows(csv);)
        ok = take_row(csv, &count, error) && fills_the_columns(csv, count, error) &&
             read_row(csv, context, error);
    return ok;
}

bool csv_read(Path path, CsvRowReader *read_row, void *context, Error *error) {
    Csv csv = {.text = stored_text_read(path.text, LARGEST_FILE, error)};
    if (!csv.text)
        return false;
    csv.next = skip_bom(csv.text);
    bool ok = read_rows(&csv, read_row, context, error) ||
              FAIL_IN(error, "%s:%d", path.text, csv.line + !csv.column_count);
    free(csv.text);
    return ok;
}

const char *csv_cell(const Csv *csv, const char *column) {
    int index = find_word(csv->columns, column);
    return index == NONE ? NULL : csv->cells[index];
}

bool csv_row_number(const Csv *csv, const char *column, int usual, int *number, Error *error) {
    const char *cell = csv_cell(csv, column);
    char *end = NULL;
    long value = cell ? strtol(cell, &end, 10) : usual;
    if (cell && (end == cell || *end || value < 0 || value > INT_MAX))
        return FAIL(error, "%s: \"%.40s\" is not a row's number", column, cell);
    *number = (int)value;
    return true;
}

static int by_number(const void *left, const void *right, void *context) {
    const int *numbers = context;
    int a = *(const int *)left;
    int b = *(const int *)right;
    return numbers[a] != numbers[b] ? numbers[a] - numbers[b] : a - b;
}

void csv_restore_order(void *items, size_t size, const int *numbers, int count) {
    int *order = NEW(int, count);
    for (int i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, (size_t)count, sizeof *order, by_number, (void *)numbers);
    char *as_read = duplicate(items, count, size);
    for (int i = 0; i < count; i++)
        memcpy((char *)items + (size_t)i * size, as_read + (size_t)order[i] * size, size);
    free(as_read);
    free(order);
}
