// An experiment on a terminal.
#include "report/format.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "report/prose.h"
#include "report/table.h"

enum { WIDTH = 88, MOST_ROWS = 60 };

// A number stays on the same line as its unit.
static size_t word_length(const char *text) {
    size_t length = strcspn(text, " \n");
    if (length == 0 || !isdigit((unsigned char)text[length - 1]) || text[length] != ' ')
        return length;
    size_t next = strcspn(text + length + 1, " \n");
    return next <= strlen("MiB,") ? length + 1 + next : length;
}

void print_wrapped(FILE *out, const char *prose) {
    for (; *prose; prose += *prose == '\n') {
        if (*prose == COMMAND_MARK) {
            int length = (int)strcspn(++prose, "\n");
            fprintf(out, "    %.*s\n", length, prose);
            prose += length;
            continue;
        }
        int indent = (int)strspn(prose, " ");
        size_t digits = strspn(prose, "0123456789");
        int hanging = digits > 0 && strncmp(prose + digits, ". ", 2) == 0 ? (int)digits + 2
                                                                          : 0; // in a numbered list
        int column = 0;
        for (prose += indent; *prose && *prose != '\n'; prose += strspn(prose, " ")) {
            int length = (int)word_length(prose);
            if (column > 0 && column + 1 + length > WIDTH) {
                fputc('\n', out);
                column = 0;
                indent += hanging;
                hanging = 0;
            }
            column += fprintf(out, "%*s%.*s", column > 0 ? 1 : indent, "", length, prose);
            prose += length;
        }
        fputc('\n', out);
    }
}

// Padding is owed until a cell has text, so that no line ends in spaces.
static void print_line(FILE *out, const Table *table, const Row *row) {
    int owed = 0;
    for (const Shown *shown = table->columns; shown < table->columns + table->column_count;
         shown++) {
        Description cell = table_cell(shown, row);
        int padding = shown->width - (int)strlen(cell.text);
        owed += 2 + (shown->column.left_aligned ? 0 : padding);
        if (cell.text[0]) {
            fprintf(out, "%*s%s", owed, "", cell.text);
            owed = 0;
        }
        owed += shown->column.left_aligned ? padding : 0;
    }
    fputc('\n', out);
}

static void print_table(FILE *out, const Sweep *sweep) {
    Table table = table_of(sweep, MOST_ROWS);
    print_line(out, &table, NULL);
    for (int i = 0; i < table.rows.count; i++)
        print_line(out, &table, table.rows.at[i]);
    for (int i = 0; i < COUNT_OF(table.footnotes); i++)
        if (table.footnotes[i][0])
            fprintf(out, "  %s\n", table.footnotes[i]);
    rows_free(&table.rows);
}

void print_sweep(FILE *out, const Sweep *sweep) {
    fprintf(out, "%s: %s\n\n", sweep->name, provenance(&sweep->results->meta).text);
    print_table(out, sweep);
    char *conclusion = conclusion_of(sweep);
    fputc('\n', out);
    print_wrapped(out, conclusion);
    fputc('\n', out);
    free(conclusion);
}
