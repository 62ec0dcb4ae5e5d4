#include "report/document/document.h"

#include <stdarg.h>

#include "base/alloc.h"
#include "base/json.h"
#include "base/text.h"

static void table_free(Table *table) {
    for (TableRow *row = table->rows; row < table->rows + table->row_count; row++) {
        for (int i = 0; i < row->cell_count; i++)
            free(row->cells[i]);
        free(row->cells);
    }
    for (int i = 0; i < table->column_count; i++)
        free(table->columns[i].heading);
    free(table->rows);
    free(table->columns);
    free(table);
}

void document_free(Document *document) {
    for (int i = 0; i < document->count; i++) {
        free(document->blocks[i].text);
        if (document->blocks[i].table)
            table_free(document->blocks[i].table);
    }
    free(document->blocks);
    *document = (Document){0};
}

// NOLINTNEXTLINE(readability-non-const-parameter): the block owns the text
Block *add_block(Document *document, BlockKind kind, char *text) {
    PUSH(document->blocks, document->count, ((Block){.kind = kind, .text = text}));
    return &document->blocks[document->count - 1];
}

static Block *add_formatted(Document *document, BlockKind kind, int level, const char *format,
                            va_list arguments) {
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    Block *block = add_block(document, kind, must_exist(length < 0 ? NULL : text));
    block->level = level;
    return block;
}

Block *say(Document *document, int indent, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Block *block = add_formatted(document, BLOCK_PARAGRAPH, indent, format, arguments);
    va_end(arguments);
    return block;
}

Block *add_heading(Document *document, int level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Block *block = add_formatted(document, BLOCK_HEADING, level, format, arguments);
    va_end(arguments);
    return block;
}

// A part with nothing to say leaves no second gap.
void add_gap(Document *document) {
    if (document->count > 0 && document->blocks[document->count - 1].kind != BLOCK_GAP)
        add_block(document, BLOCK_GAP, NULL);
}

Table *add_table(Document *document) {
    return add_block(document, BLOCK_TABLE, NULL)->table = NEW(Table, 1);
}

void add_column(Table *table, const char *heading, Alignment alignment, const char *meaning) {
    PUSH(table->columns, table->column_count,
         ((TableColumn){new_text("%s", heading), meaning, alignment}));
}

void add_row(Table *table, int depth) {
    PUSH(table->rows, table->row_count, ((TableRow){.depth = depth}));
}

void add_cell(Table *table, const char *text) {
    TableRow *row = &table->rows[table->row_count - 1];
    PUSH(row->cells, row->cell_count, new_text("%s", text));
}

const char *cell_at(const Table *table, int row, int column) {
    if (row == NONE)
        return table->columns[column].heading;
    return column < table->rows[row].cell_count ? table->rows[row].cells[column] : "";
}

json_t *paragraphs_to_json(const Document *document) {
    json_t *list = json_array();
    for (int i = 0; i < document->count; i++) {
        const Block *block = &document->blocks[i];
        if (block->kind == BLOCK_PARAGRAPH || block->kind == BLOCK_COMMAND)
            json_add(list, json_text(block->text));
    }
    return list;
}

json_t *table_to_json(const Table *table) {
    json_t *list = json_array();
    for (int row = 0; row < table->row_count; row++) {
        json_t *object = json_object();
        for (int i = 0; i < table->column_count; i++)
            if (*cell_at(table, row, i))
                json_put(object, table->columns[i].heading, json_text(cell_at(table, row, i)));
        json_add(list, object);
    }
    return list;
}
