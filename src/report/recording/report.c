// A recording's report in the format that was asked for, and then its graph, trace and page.
#include "base/json.h"
#include "report/graph.h"
#include "report/machine.h"
#include "report/recording/recording.h"
#include "results/gpu_rows.h"
#include "results/traced.h"

EMBED(activity_script, "plots/activity.gp");

static bool has_slices(const Sweep *sweep) {
    return sweep->results->explanation->activity.slice_count > 1;
}

static bool write_activity(FILE *out, const Sweep *sweep, Error *error) {
    (void)error;
    const Explanation *explanation = sweep->results->explanation;
    const Activity *activity = &explanation->activity;
    TimeUnit unit = time_unit_for(explanation->gpus->wall);
    plot_text(out, "caption", sweep->name);
    plot_text(out, "unit", unit.name);
    fputs("$slices << END\n", out);
    for (const Slice *slice = activity->slices; slice < activity->slices + activity->slice_count;
         slice++)
        fprintf(out, "%f %f %f\n", (slice->start - activity->slices->start) / unit.us, slice->busy,
                slice->kernels);
    fputs("END\n", out);
    return true;
}

static const Graph activity_graph = {"activity", activity_script, has_slices,
                                     .write_data = write_activity};

static Drawing draw(const Sweep *sweep, const char *trace_name, Error *error) {
    if (!perfetto_write_point(sweep, 1, trace_name, error))
        return NOT_DRAWN;
    return has_slices(sweep) ? graph_draw(&activity_graph, sweep, error) : DRAWN;
}

static void print_report(FILE *out, const Results *results, ReportOptions options) {
    if (options.format == FORMAT_CSV) {
        gpu_rows_print(out, results->explanation, &results->meta, options.point - 1);
    } else if (options.format == FORMAT_JSON) {
        explanation_print_json(out, results->explanation, &results->meta);
    } else if (options.format == FORMAT_BRIEF) {
        json_print(out, brief_report(results), JSON_INDENT(1));
        fputc('\n', out);
    } else {
        Document title = {0};
        if (options.format == FORMAT_MARKDOWN)
            add_heading(&title, 1, "%s: %s", results->meta.program,
                        provenance(&results->meta).text);
        print_and_free(out, options.format, &title);
        Document report = options.full ? full_report(results) : one_screen_report(results);
        print_and_free(out, options.format, &report);
    }
}

static ExitStatus draw_and_write(FILE *notes, const Results *results, ReportOptions options) {
    Error error;
    Sweep graphs = {.results = results, .name = results->meta.program, .alone = true};
    const char *trace_name = options.point == 1 ? "point-1" : timeline_graph.name;
    ExitStatus status = options.graphs
                            ? end_drawing(notes, results, draw(&graphs, trace_name, &error), &error)
                            : EXIT_DONE;
    if (!options.page)
        return status;
    char *activity = graph_current_svg(&activity_graph, &graphs);
    bool written = write_recording_page(results, activity, &error);
    free(activity);
    return tell_of_page(notes, results, written, &error) ? status : EXIT_FAILED;
}

ExitStatus report_recording(FILE *out, const Results *results, ReportOptions options) {
    if (options.point > results->explanation->gpu_count)
        return no_such_point(results, options.point);
    print_report(out, results, options);
    FILE *notes = tell_of_results(out, results, options.format);
    Warnings warnings = warnings_about(results->explanation);
    for (int i = 0; i < warnings.count && out != stderr; i++)
        tell("warning: %s", warnings.at[i].text);
    ExitStatus status = draw_and_write(notes, results, options);
    if (is_for_people(options.format) && !options.full)
        fprintf(notes, "More:    streamlab report %s --full\n",
                path_for_shell(results->folder).text);
    return status;
}
