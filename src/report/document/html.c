// A document as the body of a page.
#include "report/document/document.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

void html_text(FILE *out, const char *text) {
    while (*text) {
        text += fwrite(text, 1, strcspn(text, "<>&\"'"), out);
        if (ferror(out))
            return;
        if (*text)
            fprintf(out, "&#%d;", *text++);
    }
}

void html_element(FILE *out, const char *tag, const char *style, const char *text) {
    fprintf(out, "<%s%s>", tag, style ? label(" class=\"%s\"", style).text : "");
    html_text(out, text);
    fprintf(out, "</%s>\n", tag);
}

static void put_paragraph(FILE *out, const Block *block) {
    const char *indent = block->level >= 4 ? "indent4" : block->level > 0 ? "indent2" : NULL;
    Label both = label("%s %s", indent ? indent : "", block->style ? block->style : "");
    html_element(out, "p", indent || block->style ? trim(both.text) : NULL, block->text);
}

// It is long, so it opens on a click.
static void put_diff(FILE *out, const char *diff) {
    fputs("<details class=\"recipe\">\n<summary>Show the program</summary>\n<pre>", out);
    for (const char *line = diff; *line; line = strchr(line, '\n') + 1) {
        char *text = new_text("%.*s", (int)strcspn(line, "\n"), line);
        html_element(out, *line == '-' ? "del" : *line == '+' ? "ins" : "span", NULL, text);
        free(text);
    }
    fputs("</pre>\n</details>\n", out);
}

static void put_meanings(FILE *out, const Table *table) {
    fputs("<dl>\n", out);
    for (int i = 0; i < table->column_count; i++)
        if (table->columns[i].meaning) {
            html_element(out, "dt", NULL, table->columns[i].heading);
            html_element(out, "dd", NULL, table->columns[i].meaning);
        }
    fputs("</dl>\n", out);
}

static void put_table(FILE *out, const Table *table) {
    static const char *const styles[] = {[ALIGN_LEFT] = "left", [ALIGN_TREE] = "name"};
    fputs("<div class=\"rows\" tabindex=\"0\"><table>\n", out);
    for (int row = NONE; row < table->row_count; row++) {
        fputs("<tr>", out);
        for (int i = 0; i < table->column_count; i++)
            html_element(out, row == NONE ? "th" : "td", styles[table->columns[i].alignment],
                         cell_at(table, row, i));
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
    put_meanings(out, table);
}

void print_html(FILE *out, const Document *document) {
    for (int i = 0; i < document->count; i++) {
        const Block *block = &document->blocks[i];
        if (block->kind == BLOCK_HEADING)
            html_element(out, block->level > 1 ? "h3" : "h2", block->style, block->text);
        else if (block->kind == BLOCK_PARAGRAPH)
            put_paragraph(out, block);
        else if (block->kind == BLOCK_COMMAND)
            html_element(out, "pre", "command", block->text);
        else if (block->kind == BLOCK_DIFF)
            put_diff(out, block->text);
        else if (block->kind == BLOCK_TABLE)
            put_table(out, block->table);
        else if (block->kind == BLOCK_HTML)
            fputs(block->text, out);
    }
}
