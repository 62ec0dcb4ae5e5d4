// The frame of any page, and the page of a run of experiments.
#include "report/page.h"

#include <ctype.h>
#include <string.h>

#include "base/memo.h"
#include "report/kind.h"
#include "report/machine.h"
#include "report/prose.h"

enum { MOST_ROWS = 1000 };

EMBED(page_style, "plots/page.css");

// Whatever a page holds, it fetches nothing.
#define POLICY \
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"

// As an image, so that its ids cannot meet another's, and nothing in it can run.
void add_graph(Document *page, const char *name, bool is_narrow, const char *svg) {
    Memo memo;
    FILE *out = memo_open(&memo);
    fprintf(out, "<div class=\"%s\"><img alt=\"The %s graph\" src=\"data:image/svg+xml,",
            is_narrow ? "narrow" : "wide", name);
    for (const unsigned char *byte = (const unsigned char *)svg; *byte; byte++)
        if (isprint(*byte) && !strchr("%#\"<>&", *byte))
            fputc(*byte, out);
        else
            fprintf(out, "%%%02X", *byte);
    fputs("\"></div>\n", out);
    add_block(page, BLOCK_HTML, memo_close(&memo));
}

static void put_head(FILE *out, const Meta *meta, const char *name) {
    char title[NAME_SIZE + 16];
    SET_TEXT(title, "streamlab: %s", name);
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY "\">\n",
          out);
    html_element(out, "title", NULL, title);
    fprintf(out, "<style>\n%s</style>\n", page_style);
    html_element(out, "h1", NULL, title);
    html_element(out, "p", "origin", provenance(meta).text);
}

static void put_machine(FILE *out, const Meta *meta) {
    Facts facts = facts_of(meta);
    fputs("<h2>The machine</h2>\n<dl>\n", out);
    for (const Fact *fact = facts.at; fact < facts.at + FACT_COUNT; fact++)
        if (*fact->value && !fact->is_private) {
            html_element(out, "dt", NULL, fact->name);
            html_element(out, "dd", NULL, fact->value);
        }
    fputs("</dl>\n", out);
}

bool page_write(const Results *results, const char *name, Document *page, const char *script,
                Error *error) {
    Output output;
    bool is_open = output_open(&output, path_in(results->folder, "report.html"), error);
    if (is_open) {
        put_head(output.file, &results->meta, name);
        print_html(output.file, page);
        put_machine(output.file, &results->meta);
        if (script)
            fprintf(output.file, "<script>\n%s</script>\n", script);
        fputs("</html>\n", output.file);
    }
    document_free(page);
    return is_open && output_close(&output, error);
}

// Returns whether it had any.
static bool add_graphs_of(Document *page, const Sweep *sweep) {
    int count = 0;
    for (const Graph *const *graph = kind_reports[sweep->kind]->graphs; *graph; graph++) {
        char *svg = graph_current_svg(*graph, sweep);
        if (svg && count++ == 0 && !sweep->alone)
            add_heading(page, 2, "%s", sweep->name);
        if (svg)
            add_graph(page, (*graph)->name, *graph == &panels_graph, svg);
        free(svg);
    }
    return count > 0;
}

static void add_graphs(Document *page, const Results *results) {
    Sweep sweep = {0};
    int drawn = 0;
    int all = 0;
    for (; sweep_next(&sweep, results); all += sweep.good.count > 0)
        drawn += add_graphs_of(page, &sweep);
    if (drawn == 0)
        say(page, 0, "None were drawn. Where gnuplot is installed, streamlab report adds them.")
            ->style = "note";
    else if (drawn < all)
        say(page, 0,
            "These are the graphs of %d of %d experiments. To add another's, run streamlab report "
            "with --only and its name.",
            drawn, all)
            ->style = "note";
}

static void tell_all_points(Document *page, const Sweep *sweep) {
    tell_points(page, sweep, MOST_ROWS);
}

static void tell_of_each(Document *page, const Results *results,
                         void (*tell_part)(Document *, const Sweep *)) {
    Sweep sweep = {0};
    while (sweep_next(&sweep, results)) {
        if (!sweep.alone)
            add_heading(page, 2, "%s", sweep.name);
        tell_part(page, &sweep);
    }
}

bool write_experiments_page(const Results *results, Error *error) {
    const Row *rows = results->rows;
    bool alone = results->row_count > 0 &&
                 strcmp(rows->point.experiment, rows[results->row_count - 1].point.experiment) == 0;
    Document page = {0};
    add_heading(&page, 1, "Conclusions");
    tell_run_warnings(&page, "Warning: ", results);
    tell_of_each(&page, results, tell_conclusion);
    tell_of_busy_host(&page, results);
    add_heading(&page, 1, "Graphs");
    add_graphs(&page, results);
    add_heading(&page, 1, "Tables%s",
                results->meta.source == SOURCE_PREDICTED ? " of predicted figures" : "");
    tell_of_each(&page, results, tell_all_points);
    return page_write(results, alone ? rows->point.experiment : "results", &page, NULL, error);
}
