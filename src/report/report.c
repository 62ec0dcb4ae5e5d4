#include "report/report.h"

#include <strings.h>

#include "base/interrupt.h"
#include "config/rules.h"
#include "kinds/kinds.h"
#include "report/page.h"
#include "report/perfetto.h"
#include "report/warnings.h"

static bool has_timelines(const Study *study) {
    return kind_rules[study->kind].planned || study->kind == KIND_TRACE;
}

static bool write_trace(const Study *study, const char *name, Error *error) {
    const Results *results = study->results;
    char device[sizeof results->meta.device.name + 16];
    SET_TEXT(device, "%s (%s)", results->meta.device.name, source_names[results->meta.source]);
    Timeline timeline;
    bool ok = timeline_read(&timeline,
                            timeline_path(results->folder, study_featured(study)->number), error) &&
              make_graphs_folder(study, error) &&
              perfetto_write(&timeline, device, graph_path(study, name, "json"), error);
    timeline_free(&timeline);
    return ok;
}

// Goes on without gnuplot, since the scripts can be run elsewhere.
static Drawing draw_study(const Study *study, Error *error) {
    Drawing drawing =
        !has_timelines(study) || write_trace(study, timeline_graph.name, error) ? DRAWN : NOT_DRAWN;
    for (const Graph *const *graph = kinds[study->kind]->graphs; *graph && drawing != NOT_DRAWN;
         graph++)
        if (graph_applies(*graph, study))
            drawing = graph_draw(*graph, study, error);
    return drawing;
}

static ExitStatus end_drawing(FILE *out, const Results *results, Drawing drawing,
                              const Error *error) {
    if (drawing == NOT_DRAWN) {
        tell("%s; the results are safe in %s", error->text, results->folder);
        return EXIT_FAILED;
    }
    if (drawing == NO_GNUPLOT)
        tell(
            "gnuplot is not installed, so nothing was drawn. Where it is, run: streamlab report %s",
            results->folder);
    else
        fprintf(out, "Graphs:  %s\n", printable_path(path_in(results->folder, "graphs").text).text);
    return EXIT_DONE;
}

// Only the text format has room for anything but the table.
static FILE *beside(FILE *out, Format format) {
    return format == FORMAT_TEXT ? out : stderr;
}

static bool is_chosen(const Study *study, ReportOptions options) {
    return !options.only || strcasecmp(study->name, options.only) == 0;
}

static ExitStatus draw_all(FILE *out, const Results *results, ReportOptions options) {
    Error error;
    Study study = {0};
    Drawing drawing = DRAWN;
    int count = 0;
    while (drawing != NOT_DRAWN && !interrupted() && study_next(&study, results))
        if (study.good.count > 0 && is_chosen(&study, options) && count++ < MOST_EXPERIMENTS_DRAWN)
            drawing = draw_study(&study, &error);
    study_free(&study);
    if (count > MOST_EXPERIMENTS_DRAWN && drawing == DRAWN)
        tell("drew the first %d of %d experiments; for another, run: streamlab report %s --only "
             "SECTION",
             MOST_EXPERIMENTS_DRAWN, count, results->folder);
    return count > 0 ? end_drawing(out, results, drawing, &error) : EXIT_DONE;
}

static ExitStatus report_all(FILE *out, const Results *results, ReportOptions options) {
    Study study = {0};
    format_begin(out, options.format);
    for (bool first = true; study_next(&study, results);)
        if (is_chosen(&study, options)) {
            format_study(out, options.format, &study, first);
            first = false;
        }
    format_end(out, options.format);
    FILE *aside = beside(out, options.format);
    fprintf(aside, "Results: %s\n", printable_path(results->folder).text);
    fflush(out);
    print_warnings(stderr, "streamlab: warning: ", results);
    ExitStatus status = options.graphs ? draw_all(aside, results, options) : EXIT_DONE;
    Error error;
    if (options.page && !page_write(results, &error))
        return end_drawing(aside, results, NOT_DRAWN, &error);
    if (options.page)
        fprintf(aside, "Report:  %s\n",
                printable_path(path_in(results->folder, "report.html").text).text);
    return status;
}

// The study, narrowed to the one point.
static ExitStatus report_point(FILE *out, Study study, const Row *row, ReportOptions options) {
    study.all = (Rows){&row, 1};
    study.good = (Rows){&row, row_has_figures(row)};
    study.alone = study.one_point = true;
    format_begin(out, options.format);
    format_study(out, options.format, &study, true);
    format_end(out, options.format);
    if (!options.graphs || !row_has_figures(row) || !has_timelines(&study))
        return EXIT_DONE;
    FILE *aside = beside(out, options.format);
    Label name = label("point-%d", row->number);
    Graph graph = timeline_graph;
    graph.name = name.text;
    Error error;
    if (!write_trace(&study, name.text, &error))
        return give_up(&error, EXIT_FAILED);
    fprintf(aside, "Trace:   %s\n",
            printable_path(graph_path(&study, name.text, "json").text).text);
    return end_drawing(aside, study.results, graph_draw(&graph, &study, &error), &error);
}

ExitStatus report(FILE *out, const Results *results, ReportOptions options) {
    if (options.point == 0)
        return report_all(out, results, options);
    Study study = {0};
    while (study_next(&study, results))
        for (int i = 0; i < study.all.count; i++)
            if (study.all.at[i]->number == options.point) {
                ExitStatus status = report_point(out, study, study.all.at[i], options);
                study_free(&study);
                return status;
            }
    tell("%s has no point %d; see the first column of summary.csv", results->folder, options.point);
    return EXIT_BAD_INPUT;
}
