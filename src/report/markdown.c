// An experiment for a forum post.
#include "report/format.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "report/prose.h"
#include "report/table.h"

enum { MOST_ROWS = 60 };

// An underscore within a word means nothing to Markdown, and keys are full of them.
void markdown_text(FILE *out, const char *text) {
    for (const char *at = text; *at; at++) {
        bool within_word = *at == '_' && at > text && isalnum((unsigned char)at[-1]) &&
                           isalnum((unsigned char)at[1]);
        if (strchr("\\`*_<[]|&#~$", *at) && !within_word)
            fputc('\\', out);
        fputc(*at, out);
    }
}

static void put_row(FILE *out, const Table *table, const Row *row) {
    for (int i = 0; i < table->column_count; i++) {
        fputs("| ", out);
        markdown_text(out, table_cell(&table->columns[i], row).text);
        fputc(' ', out);
    }
    fputs("|\n", out);
}

static void put_table(FILE *out, const Sweep *sweep) {
    Table table = table_of(sweep, MOST_ROWS);
    put_row(out, &table, NULL);
    for (int i = 0; i < table.column_count; i++)
        fputs(table.columns[i].column.left_aligned ? "| --- " : "| ---: ", out);
    fputs("|\n", out);
    for (int i = 0; i < table.rows.count; i++)
        put_row(out, &table, table.rows.at[i]);
    for (int i = 0; i < COUNT_OF(table.footnotes); i++)
        if (table.footnotes[i][0]) {
            fputc('\n', out);
            markdown_text(out, table.footnotes[i]);
            fputc('\n', out);
        }
    rows_free(&table.rows);
}

// Indented prose becomes a list.
void markdown_prose(FILE *out, char *prose) {
    for (char *rest = prose; rest;) {
        char *line = strsep(&rest, "\n");
        int indent = (int)strspn(line, " ");
        if (!*line)
            continue;
        if (*line == COMMAND_MARK) {
            fprintf(out, "  - `%s`\n", line + 1);
            continue;
        }
        fputs(indent > 2 ? "  - " : indent > 0 ? "- " : "\n", out);
        markdown_text(out, line + indent);
        fputc('\n', out);
    }
}

void markdown_heading(FILE *out, const char *name, const Meta *meta) {
    fputs("### ", out);
    markdown_text(out, name);
    fputs(": ", out);
    markdown_text(out, provenance(meta).text);
    fputc('\n', out);
}

void print_markdown(FILE *out, const Sweep *sweep) {
    markdown_heading(out, sweep->name, &sweep->results->meta);
    fputc('\n', out);
    put_table(out, sweep);
    char *conclusion = conclusion_of(sweep);
    markdown_prose(out, conclusion);
    fputc('\n', out);
    free(conclusion);
}
