// A document on a terminal.
#include "report/document/document.h"

#include <ctype.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "base/memo.h"
#include "base/printable.h"
#include "base/text.h"

enum { WIDTH = 88, CODE_INDENT = 4, GUTTER = 2, DEEPEST_INDENT = 8, NARROWEST_CUT = 8 };

// A number stays on the same line as its unit.
static size_t word_length(const char *text) {
    size_t length = strcspn(text, " ");
    if (length == 0 || !isdigit((unsigned char)text[length - 1]) || text[length] != ' ')
        return length;
    size_t next = strcspn(text + length + 1, " ");
    return next <= strlen("MiB,") ? length + 1 + next : length;
}

// The cursor is at `column`, and each further line starts at `indent`.
static void print_wrapped(FILE *out, const char *text, int column, int indent) {
    for (bool is_first = true; *text; text += strspn(text, " "), is_first = false) {
        int length = (int)word_length(text);
        if (!is_first && column + 1 + length > WIDTH)
            column = fprintf(out, "\n%*s", indent, "") - 1;
        else if (!is_first)
            column += fprintf(out, " ");
        column += fprintf(out, "%.*s", length, text);
        text += length;
    }
    fputc('\n', out);
}

static void print_paragraph(FILE *out, const Block *block) {
    if (block->is_unbroken) {
        fprintf(out, "%*s%s\n", block->level, "", block->text);
        return;
    }
    char *text = block->see_also ? new_text("%s %s", block->text, block->see_also) : NULL;
    print_wrapped(out, text ? text : block->text, fprintf(out, "%*s", block->level, ""),
                  block->level);
    free(text);
}

// The lines of a numbered heading hang clear of its number.
static void print_heading(FILE *out, const char *text) {
    size_t digits = strspn(text, "0123456789");
    bool is_numbered = digits > 0 && starts_with(text + digits, ". ");
    print_wrapped(out, text, 0, is_numbered ? (int)(digits + strlen(". ")) : 0);
}

static bool is_change(const char *line) {
    return *line == '-' || *line == '+';
}

// Only the lines that change, with one on either side.
static void print_diff(FILE *out, const char *diff) {
    bool follows_change = false;
    bool follows_shown = false;
    for (const char *line = diff, *next = NULL; *line; line = next) {
        next = strchr(line, '\n') + 1;
        bool is_shown = follows_change || is_change(line) || is_change(next);
        if (is_shown)
            fprintf(out, "%*s%.*s", CODE_INDENT, "", (int)(next - line), line);
        else if (follows_shown)
            fprintf(out, "%*s...\n", CODE_INDENT + 1, "");
        follows_change = is_change(line);
        follows_shown = is_shown;
    }
}

static int letters_in(const char *text, size_t size) {
    int count = 0;
    for (size_t i = 0; i < size && text[i]; i++)
        count += (text[i] & 0xC0) != 0x80; // such a byte only continues a letter
    return count;
}

// Gives how many letters it printed.
static int print_cut(FILE *out, const char *text, int room) {
    bool is_cut = letters_in(text, SIZE_MAX) > room;
    size_t length = is_cut ? whole_letters(text, (size_t)room - strlen("...")) : strlen(text);
    fprintf(out, "%.*s", (int)length, text);
    return letters_in(text, length) + (is_cut ? fprintf(out, "...") : 0);
}

typedef struct {
    int start, width;
} Slot;

// A tree's column gets the width that the others leave. Free the list.
static Slot *lay_out(const Table *table) {
    Slot *slots = NEW(Slot, table->column_count);
    int total = 0;
    for (int i = 0; i < table->column_count; i++) {
        for (int row = NONE; row < table->row_count; row++)
            slots[i].width = MAX(slots[i].width, letters_in(cell_at(table, row, i), SIZE_MAX));
        total += GUTTER + slots[i].width;
    }
    for (int i = 0, end = 0; i < table->column_count; i++) {
        if (table->columns[i].alignment == ALIGN_TREE)
            slots[i].width = MAX(NARROWEST_CUT, slots[i].width + WIDTH - total);
        slots[i].start = end + GUTTER;
        end = slots[i].start + slots[i].width;
    }
    return slots;
}

static int start_of_cell(const Table *table, const Slot *slots, int row, int column) {
    Alignment alignment = table->columns[column].alignment;
    if (alignment == ALIGN_RIGHT)
        return slots[column].start + slots[column].width -
               letters_in(cell_at(table, row, column), SIZE_MAX);
    int depth = alignment == ALIGN_TREE && row != NONE ? table->rows[row].depth : 0;
    return slots[column].start + 2 * MIN(depth, DEEPEST_INDENT);
}

// The row's next column that has text, or else the count of columns.
static int next_filled(const Table *table, int row, int column) {
    do
        column++;
    while (column < table->column_count && !*cell_at(table, row, column));
    return column;
}

// A tree's cell runs on up to the next cell that has text. With none after it, it is wrapped.
static void print_row(FILE *out, const Table *table, const Slot *slots, int row) {
    int at = 0;
    for (int i = next_filled(table, row, NONE), next = 0; i < table->column_count; i = next) {
        next = next_filled(table, row, i);
        const char *text = cell_at(table, row, i);
        bool is_tree = table->columns[i].alignment == ALIGN_TREE;
        at += fprintf(out, "%*s", MAX(1, start_of_cell(table, slots, row, i) - at), "");
        if (is_tree && next == table->column_count) {
            print_wrapped(out, text, at, at + 2);
            return;
        }
        int room = is_tree ? start_of_cell(table, slots, row, next) - GUTTER - at : INT_MAX;
        at += print_cut(out, text, MAX(NARROWEST_CUT, room));
    }
    fputc('\n', out);
}

static void print_table(FILE *out, const Table *table) {
    Slot *slots = lay_out(table);
    for (int row = NONE; row < table->row_count; row++)
        print_row(out, table, slots, row);
    free(slots);
}

void print_text(FILE *out, const Document *document) {
    for (int i = 0; i < document->count; i++) {
        const Block *block = &document->blocks[i];
        if (block->kind == BLOCK_GAP)
            fputc('\n', out);
        else if (block->kind == BLOCK_HEADING)
            print_heading(out, block->text);
        else if (block->kind == BLOCK_PARAGRAPH)
            print_paragraph(out, block);
        else if (block->kind == BLOCK_COMMAND)
            fprintf(out, "%*s%s\n", CODE_INDENT, "", block->text);
        else if (block->kind == BLOCK_DIFF)
            print_diff(out, block->text);
        else if (block->kind == BLOCK_TABLE)
            print_table(out, block->table);
    }
}

int text_line_count(const Document *document) {
    Memo memo;
    print_text(memo_open(&memo), document);
    char *text = memo_close(&memo);
    int count = 0;
    for (const char *at = text; *at; at++)
        count += *at == '\n';
    free(text);
    return count;
}
