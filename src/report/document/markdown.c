// A document for a forum post or a pull request.
#include "report/document/document.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

// An underscore within a word means nothing to Markdown, and keys are full of them.
static void put_text(FILE *out, const char *text) {
    for (const char *at = text; *at; at++) {
        bool within_word = *at == '_' && at > text && isalnum((unsigned char)at[-1]) &&
                           isalnum((unsigned char)at[1]);
        if (strchr("\\`*_<[]|&#~$", *at) && !within_word)
            fputc('\\', out);
        fputc(*at, out);
    }
}

static void put_row(FILE *out, const Table *table, int row) {
    for (int i = 0; i < table->column_count; i++) {
        bool is_tree = table->columns[i].alignment == ALIGN_TREE && row != NONE;
        fputs("| ", out);
        for (int depth = 0; is_tree && depth < table->rows[row].depth; depth++)
            fputs("&emsp;", out);
        put_text(out, cell_at(table, row, i));
        fputc(' ', out);
    }
    fputs("|\n", out);
}

static void put_table(FILE *out, const Table *table) {
    put_row(out, table, NONE);
    for (int i = 0; i < table->column_count; i++)
        fputs(table->columns[i].alignment == ALIGN_RIGHT ? "| ---: " : "| --- ", out);
    fputs("|\n", out);
    for (int row = 0; row < table->row_count; row++)
        put_row(out, table, row);
}

// Indented paragraphs become a list.
static bool is_listed(const Block *block) {
    return block->kind == BLOCK_PARAGRAPH && block->level > 0;
}

static void put_line(FILE *out, const Block *block) {
    if (block->kind == BLOCK_HEADING)
        fputs(block->level > 1 ? "#### " : "### ", out);
    if (is_listed(block))
        fputs(block->level >= 4 ? "  - " : "- ", out);
    // A paragraph that starts so would become a list or a quotation.
    int digits = (int)strspn(block->text, "0123456789");
    const char *sign = block->text + digits;
    bool is_marker =
        *sign && strchr(digits > 0 ? ".)" : ">-+", *sign) && (sign[1] == ' ' || *sign == '>');
    bool needs_escape = is_marker && block->kind == BLOCK_PARAGRAPH;
    fprintf(out, "%.*s%s", digits, block->text, needs_escape ? "\\" : "");
    put_text(out, sign);
    if (block->see_also)
        fprintf(out, " %s", block->see_also);
    fputc('\n', out);
}

// No line of code starts as a fence does: a command starts with its name, and a diff's with a sign.
void print_markdown(FILE *out, const Document *document) {
    const Block *last = NULL;
    for (int i = 0; i < document->count; i++) {
        const Block *block = &document->blocks[i];
        if (block->kind == BLOCK_GAP || block->kind == BLOCK_HTML)
            continue;
        if (last && !(is_listed(last) && is_listed(block)))
            fputc('\n', out);
        last = block;
        if (block->kind == BLOCK_TABLE)
            put_table(out, block->table);
        else if (block->kind == BLOCK_COMMAND)
            fprintf(out, "```\n%s\n```\n", block->text);
        else if (block->kind == BLOCK_DIFF)
            fprintf(out, "```diff\n%s```\n", block->text);
        else
            put_line(out, block);
    }
    fputs(last ? "\n" : "", out);
}
