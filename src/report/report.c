#include "report/report.h"

#include "base/interrupt.h"
#include "experiment/config/kinds.h"
#include "report/format.h"
#include "report/graph.h"
#include "report/kind.h"
#include "report/page.h"
#include "report/prose.h"

// Goes on without gnuplot, since the scripts can be run elsewhere.
static Drawing draw_sweep(const Sweep *sweep, Error *error) {
    if (kinds[sweep->kind].planned &&
        !perfetto_write_point(sweep, sweep_featured(sweep)->number, timeline_graph.name, error))
        return NOT_DRAWN;
    Drawing drawing = DRAWN;
    for (const Graph *const *graph = kind_reports[sweep->kind]->graphs;
         *graph && drawing != NOT_DRAWN; graph++)
        if (graph_applies(*graph, sweep))
            drawing = graph_draw(*graph, sweep, error);
    return drawing;
}

ExitStatus end_drawing(FILE *out, const Results *results, Drawing drawing, const Error *error) {
    if (drawing == NOT_DRAWN) {
        tell("%s; the results are safe in %s", error->text, results->folder);
        return EXIT_FAILED;
    }
    if (drawing == NO_GNUPLOT)
        tell(
            "gnuplot is not installed, so nothing was drawn. Where it is, run: streamlab report %s",
            path_for_shell(results->folder).text);
    else
        fprintf(out, "Graphs:  %s\n", printable_path(path_in(results->folder, "graphs").text).text);
    return EXIT_DONE;
}

FILE *tell_of_results(FILE *out, const Results *results, Format format) {
    fprintf(notes_stream(out, format), "Results: %s\n", printable_path(results->folder).text);
    fflush(out);
    return notes_stream(out, format);
}

bool tell_of_page(FILE *out, const Results *results, bool written, const Error *error) {
    if (written)
        fprintf(out, "Report:  %s\n",
                printable_path(path_in(results->folder, "report.html").text).text);
    else
        end_drawing(out, results, NOT_DRAWN, error);
    return written;
}

ExitStatus no_such_point(const Results *results, int point) {
    tell("%s has no point %d; see the first column of summary.csv", results->folder, point);
    return EXIT_BAD_INPUT;
}

static ExitStatus draw_all(FILE *out, const Results *results, ReportOptions options) {
    Error error;
    Sweep sweep = {0};
    Drawing drawing = DRAWN;
    int count = 0;
    while (drawing != NOT_DRAWN && !interrupted() && sweep_next(&sweep, results))
        if (sweep.good.count > 0 && sweep_is_chosen(&sweep, options.only) &&
            count++ < MOST_EXPERIMENTS_DRAWN)
            drawing = draw_sweep(&sweep, &error);
    sweep_free(&sweep);
    if (count > MOST_EXPERIMENTS_DRAWN && drawing == DRAWN)
        tell("drew the first %d of %d experiments; for another, run: streamlab report %s --only "
             "SECTION",
             MOST_EXPERIMENTS_DRAWN, count, path_for_shell(results->folder).text);
    return count > 0 ? end_drawing(out, results, drawing, &error) : EXIT_DONE;
}

static void warn_of_run(const Results *results) {
    Document warnings = {0};
    tell_run_warnings(&warnings, "warning: ", results);
    for (int i = 0; i < warnings.count; i++)
        tell("%s", warnings.blocks[i].text);
    document_free(&warnings);
}

static ExitStatus report_all(FILE *out, const Results *results, ReportOptions options) {
    Sweep sweep = {0};
    format_begin(out, options.format);
    for (bool first = true; sweep_next(&sweep, results);)
        if (sweep_is_chosen(&sweep, options.only)) {
            format_sweep(out, options.format, &sweep, first);
            first = false;
        }
    format_end(out, options.format);
    fflush(out);
    Document note = {0};
    tell_of_busy_host(&note, results);
    add_gap(&note);
    print_and_free(notes_stream(out, options.format), FORMAT_TEXT, &note);
    FILE *notes = tell_of_results(out, results, options.format);
    warn_of_run(results);
    ExitStatus status = options.graphs ? draw_all(notes, results, options) : EXIT_DONE;
    if (!options.page)
        return status;
    Error error;
    bool written = write_experiments_page(results, &error);
    return tell_of_page(notes, results, written, &error) ? status : EXIT_FAILED;
}

// The sweep, narrowed to the one point.
static ExitStatus report_point(FILE *out, Sweep sweep, const Row *row, ReportOptions options) {
    sweep.all = (Rows){&row, 1};
    sweep.good = (Rows){&row, row_has_figures(row)};
    sweep.alone = sweep.one_point = true;
    sweep.is_in_doubt = row->broken_law != LAW_NONE;
    format_begin(out, options.format);
    format_sweep(out, options.format, &sweep, true);
    format_end(out, options.format);
    if (!options.graphs || !row_has_figures(row) || !kinds[sweep.kind].planned)
        return EXIT_DONE;
    FILE *notes = notes_stream(out, options.format);
    Label name = label("point-%d", row->number);
    Graph graph = timeline_graph;
    graph.name = name.text;
    Error error;
    if (!perfetto_write_point(&sweep, row->number, name.text, &error))
        return give_up(&error, EXIT_FAILED);
    fprintf(notes, "Perfetto: %s\n",
            printable_path(graph_path(&sweep, name.text, "json").text).text);
    return end_drawing(notes, sweep.results, graph_draw(&graph, &sweep, &error), &error);
}

ExitStatus report(FILE *out, const Results *results, ReportOptions options) {
    if (options.point == 0)
        return report_all(out, results, options);
    Sweep sweep = {0};
    while (sweep_next(&sweep, results))
        for (int i = 0; i < sweep.all.count; i++)
            if (sweep.all.at[i]->number == options.point) {
                ExitStatus status = report_point(out, sweep, sweep.all.at[i], options);
                sweep_free(&sweep);
                return status;
            }
    return no_such_point(results, options.point);
}
