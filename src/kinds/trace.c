// A traced program.
#include <sys/param.h>

#include "report/kind.h"
#include "report/prose.h"

#define WORTH_SHOWING 0.005
enum { COUNTED_SINGLY = 4 };

EMBED(activity_script, "plots/activity.gp");

static double percent_of_wall(const Row *row, double time) {
    return 100 * time / row->figures.wall.median;
}

// 0 to 4 singly, then 5 to 8, 9 to 16 and so on.
static void tell_levels(FILE *out, const Row *row, const Activity *activity) {
    char list[512] = "";
    for (int first = 0, last = 0; first < activity->level_count; first = last + 1) {
        last = MIN(first <= COUNTED_SINGLY ? first : 2 * (first - 1), activity->level_count - 1);
        double time = 0;
        for (int i = first; i <= last; i++)
            time += activity->levels[i].time;
        if (time >= WORTH_SHOWING * row->figures.wall.median)
            APPEND(list, "%s%d%s for %s (%.0f%%)", *list ? ", " : "", first,
                   last > first ? label(" to %d", last).text : "", about_time(time).text,
                   percent_of_wall(row, time));
    }
    say(out, 0, "Kernels running at once: %s.", list);
}

static void tell_finding(FILE *out, const Row *row, const Finding *finding) {
    fputc('\n', out);
    say(out, 0, "Limit: %s, %s (%.0f%% of the steady time)", limit_names[finding->limit],
        about_time(finding->cost).text, percent_of_wall(row, finding->cost));
    say(out, 2, "Evidence: %s.", finding->evidence);
    if (*finding->calls)
        say(out, 2, "Calls: %s", finding->calls);
    if (*finding->kernels)
        say(out, 2, "Kernels: %s", finding->kernels);
    say(out, 2, "Fix: %s", finding->advice);
}

static void conclude(FILE *out, const Sweep *sweep) {
    const Row *row = sweep->good.at[0];
    const Diagnosis *diagnosis = sweep->results->diagnosis;
    double kernels = row_metric(row, METRIC_KERNELS);
    say(out, 0,
        "Start-up took %s, of which %s loaded kernels, and is left out. In the %s of steady work "
        "that follow, the GPU was busy %.0f%% of the time.",
        about_time(row_metric(row, METRIC_START_UP)).text,
        about_time(row_metric(row, METRIC_START_UP_LOADING)).text,
        about_time(row->figures.wall.median).text,
        percent_of_wall(row, row_metric(row, METRIC_BUSY)));
    tell_levels(out, row, &diagnosis->activity);
    if (!isnan(row_metric(row, METRIC_TRACING)))
        say(out, 0,
            "Tracing adds %s to a launch on this machine, or about %s to the host's time here.",
            about_time(row_metric(row, METRIC_TRACING)).text,
            about_time(kernels * row_metric(row, METRIC_TRACING)).text);
    for (int i = 0; i < diagnosis->finding_count; i++)
        tell_finding(out, row, &diagnosis->findings[i]);
    if (diagnosis->finding_count > 0)
        return;
    fputc('\n', out);
    say(out, 0, "No finding: nothing that a trace can show makes the steady work 20%% longer.");
}

static bool has_slices(const Sweep *sweep) {
    return sweep->results->diagnosis->activity.slice_count > 1;
}

static bool write_activity(FILE *out, const Sweep *sweep, Error *error) {
    (void)error;
    const Activity *activity = &sweep->results->diagnosis->activity;
    TimeUnit unit = time_unit_for(sweep->good.at[0]->figures.wall.median);
    plot_caption(out, sweep, sweep->good.at[0], 0);
    plot_text(out, "unit", unit.name);
    fputs("$slices << END\n", out);
    for (const Slice *slice = activity->slices; slice < activity->slices + activity->slice_count;
         slice++)
        fprintf(out, "%f %f %f\n", (slice->start - activity->slices->start) / unit.us, slice->busy,
                slice->kernels);
    fputs("END\n", out);
    return true;
}

static Label busy_cell(const Row *row) {
    return number_cell("%.0f%%", percent_of_wall(row, row_metric(row, METRIC_BUSY)));
}

static const Column start_up_column = {"start-up", "from the program's start to its steady work",
                                       .metric = METRIC_START_UP};
static const Column steady_column = {"steady", "from there to the end of the last kernel",
                                     .cell = wall_cell};
static const Column busy_column = {
    "busy", "the share of that time with a kernel, copy or memset going on", .cell = busy_cell};
static const Column kernels_column = {"kernels", "those in the steady work",
                                      .metric = METRIC_KERNELS, .format = "%.0f"};

const KindReport trace_kind = {
    .columns = COLUMNS(&start_up_column, &steady_column, &kernels_column, &busy_column,
                       &peak_column, &limit_column),
    .conclude = conclude,
    .graphs = GRAPHS(&timeline_graph,
                     &(const Graph){"activity", activity_script, has_slices, write_activity}),
};
