#include "report/page.h"

#include <ctype.h>
#include <string.h>

#include "base/memo.h"
#include "report/kind.h"
#include "report/machine.h"
#include "report/prose.h"
#include "report/table.h"

enum { MOST_ROWS = 1000 };

EMBED(page_style, "plots/page.css");

static void put_conclusion(FILE *out, const Sweep *sweep) {
    html_prose(out, conclusion_of(sweep), NULL);
}

// As an image, so that its ids cannot meet another's, and nothing in it can run.
void page_put_graph(FILE *out, const char *name, bool is_narrow, const char *svg) {
    fprintf(out, "<div class=\"%s\"><img alt=\"The %s graph\" src=\"data:image/svg+xml,",
            is_narrow ? "narrow" : "wide", name);
    for (const unsigned char *byte = (const unsigned char *)svg; *byte; byte++)
        fprintf(out, isprint(*byte) && !strchr("%#\"<>&", *byte) ? "%c" : "%%%02X", *byte);
    fputs("\"></div>\n", out);
}

// Returns whether it had any.
static bool put_graphs_of(FILE *out, const Sweep *sweep) {
    int count = 0;
    for (const Graph *const *graph = kind_reports[sweep->kind]->graphs; *graph; graph++) {
        char *svg = graph_current_svg(*graph, sweep);
        if (svg && count++ == 0 && !sweep->alone)
            html_element(out, "h3", NULL, sweep->name);
        if (svg)
            page_put_graph(out, (*graph)->name, *graph == &panels_graph, svg);
        free(svg);
    }
    return count > 0;
}

static void put_graphs(FILE *out, const Results *results) {
    Sweep sweep = {0};
    int drawn = 0;
    int all = 0;
    for (; sweep_next(&sweep, results); all += sweep.good.count > 0)
        drawn += put_graphs_of(out, &sweep);
    if (drawn == 0)
        html_element(
            out, "p", "note",
            "None were drawn. Where gnuplot is installed, streamlab report on this folder adds "
            "them.");
    else if (drawn < all)
        fprintf(out,
                "<p class=\"note\">These are the graphs of %d of %d experiments. To add another's, "
                "run streamlab report on this folder with --only and its name.</p>\n",
                drawn, all);
}

static void put_table(FILE *out, const Sweep *sweep) {
    Table table = table_of(sweep, MOST_ROWS);
    const Shown *end = table.columns + table.column_count;
    fputs("<div class=\"wide rows\" tabindex=\"0\"><table>\n", out);
    for (int i = NONE; i < table.rows.count; i++) {
        fputs("<tr>", out);
        for (const Shown *shown = table.columns; shown < end; shown++)
            html_element(out, i == NONE ? "th" : "td", shown->column.left_aligned ? "left" : NULL,
                         table_cell(shown, i == NONE ? NULL : table.rows.at[i]).text);
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
    for (int i = 0; i < COUNT_OF(table.footnotes); i++)
        if (table.footnotes[i][0])
            html_element(out, "p", "note", table.footnotes[i]);
    fputs("<dl>\n", out);
    for (const Shown *shown = table.columns; shown < end; shown++) {
        html_element(out, "dt", NULL, shown->column.heading);
        html_element(out, "dd", NULL, shown->column.meaning);
    }
    fputs("</dl>\n", out);
    rows_free(&table.rows);
}

static void put_each(FILE *out, const Results *results, void (*put_part)(FILE *, const Sweep *)) {
    Sweep sweep = {0};
    while (sweep_next(&sweep, results)) {
        if (!sweep.alone)
            html_element(out, "h3", NULL, sweep.name);
        put_part(out, &sweep);
    }
}

bool page_open(Output *output, const Results *results, const char *name, Error *error) {
    if (!output_open(output, path_in(results->folder, "report.html"), error))
        return false;
    FILE *out = output->file;
    char title[NAME_SIZE + 16];
    SET_TEXT(title, "streamlab: %s", name);
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" "
          "content=\"width=device-width, initial-scale=1\">\n",
          out);
    html_element(out, "title", NULL, title);
    fprintf(out, "<style>\n%s</style>\n", page_style);
    html_element(out, "h1", NULL, title);
    html_element(out, "p", "origin", provenance(&results->meta).text);
    return true;
}

bool page_close(Output *output, const Results *results, Error *error) {
    FILE *out = output->file;
    Facts facts = facts_of(&results->meta);
    fputs("<h2 id=\"machine\">The machine</h2>\n<dl>\n", out);
    for (const Fact *fact = facts.at; fact < facts.at + FACT_COUNT; fact++)
        if (*fact->value && !fact->is_private) {
            html_element(out, "dt", NULL, fact->name);
            html_element(out, "dd", NULL, fact->value);
        }
    fputs("</dl>\n</html>\n", out);
    return output_close(output, error);
}

bool page_write(const Results *results, Error *error) {
    const Row *rows = results->rows;
    bool alone = results->row_count > 0 &&
                 strcmp(rows->point.experiment, rows[results->row_count - 1].point.experiment) == 0;
    Output output;
    if (!page_open(&output, results, alone ? rows->point.experiment : "results", error))
        return false;
    FILE *out = output.file;
    fputs("<nav><a href=\"#graphs\">Graphs</a><a href=\"#tables\">Tables</a><a "
          "href=\"#machine\">The machine</a></nav>\n<h2>Conclusions</h2>\n",
          out);
    Memo warnings;
    print_warnings(memo_open(&warnings), "Warning: ", results);
    html_prose(out, memo_close(&warnings), "warning");
    put_each(out, results, put_conclusion);
    html_prose(out, busy_host_note(results), "note");
    fputs("<h2 id=\"graphs\">Graphs</h2>\n", out);
    put_graphs(out, results);
    fprintf(out, "<h2 id=\"tables\">Tables%s</h2>\n",
            results->meta.source == SOURCE_PREDICTED ? " of predicted figures" : "");
    put_each(out, results, put_table);
    return page_close(&output, results, error);
}
