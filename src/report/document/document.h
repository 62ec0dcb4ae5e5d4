// A report is built once, as a list of blocks. Text, Markdown and HTML only lay those out, and in
// each of them any text stays text.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

typedef enum {
    ALIGN_RIGHT,
    ALIGN_LEFT,
    ALIGN_TREE, // left, indented by the row's depth, and cut to fit a terminal
} Alignment;

typedef struct {
    char *heading;
    const char *meaning; // which only a page gives; or NULL
    Alignment alignment;
} TableColumn;

typedef struct {
    char **cells;
    int cell_count; // the columns after these are empty
    int depth;
} TableRow;

typedef struct {
    TableColumn *columns;
    int column_count;
    TableRow *rows;
    int row_count;
} Table;

typedef enum {
    BLOCK_GAP, // an empty line on a terminal
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_COMMAND, // to copy, so it is never wrapped
    BLOCK_DIFF,    // whose every line has an end
    BLOCK_TABLE,
    BLOCK_HTML, // a picture, which only a page has
} BlockKind;

typedef struct {
    BlockKind kind;
    int level; // a heading's, from 1; or the indent by which a paragraph belongs to the one above
    char *text;
    const char *style; // a class in plots/page.css; or NULL
    // A last sentence that names a file of the results folder. A page leaves it out, since a page
    // is passed on alone. It may be NULL.
    const char *see_also;
    bool is_unbroken; // it holds a path, which a terminal prints as it is
    Table *table;
} Block;

typedef struct {
    Block *blocks;
    int count;
} Document;

void document_free(Document *document);

// The block that these give lasts until the next one is added.
PRINTF_LIKE(3) Block *say(Document *document, int indent, const char *format, ...);
PRINTF_LIKE(3) Block *add_heading(Document *document, int level, const char *format, ...);
// Takes over the text.
Block *add_block(Document *document, BlockKind kind, char *text);
void add_gap(Document *document);

// It is the document's.
Table *add_table(Document *document);
void add_column(Table *table, const char *heading, Alignment alignment, const char *meaning);
void add_row(Table *table, int depth);
// To the last row.
void add_cell(Table *table, const char *text);
// With a row of NONE, the heading.
const char *cell_at(const Table *table, int row, int column);

// A list of the paragraphs and commands.
json_t *paragraphs_to_json(const Document *document);
// A list with an object for each row.
json_t *table_to_json(const Table *table);

// text.c
void print_text(FILE *out, const Document *document);
int text_line_count(const Document *document);
// markdown.c
void print_markdown(FILE *out, const Document *document);
// html.c
void print_html(FILE *out, const Document *document);
void html_text(FILE *out, const char *text);
// `style` is a class, or NULL.
void html_element(FILE *out, const char *tag, const char *style, const char *text);
