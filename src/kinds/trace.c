// The report of a traced program: how its time went, and then each finding with what it would save.
#include <sys/param.h>

#include "figures/trace.h"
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

static void tell_culprits(FILE *out, const Finding *finding) {
    say(out, 2, "Evidence: %s.", finding->evidence);
    if (*finding->calls)
        say(out, 2, "Calls: %s", finding->calls);
    if (*finding->kernels)
        say(out, 2, "Kernels: %s", finding->kernels);
    say(out, 2, "Fix: %s", finding->advice);
    if (*finding->condition)
        say(out, 2, "Only if: %s", finding->condition);
}

static double percent_of_untraced(const Row *row, double time) {
    return 100 * time / own_figure(row, TRACE_UNTRACED);
}

static void tell_finding(FILE *out, const Row *row, const Finding *finding, int number) {
    fputc('\n', out);
    if ((int)finding->fix == NONE) {
        say(out, 0, "Limit: %s, %s (%.0f%% of the steady time)", limit_names[finding->limit],
            about_time(finding->lost).text, percent_of_wall(row, finding->lost));
    } else {
        say(out, 0, "%d. %s (%s)", number, finding->title, fixes[finding->fix].name);
        say(out, 2, "Predicted to save %s, or %.0f%% (%s to %s).", about_time(finding->saves).text,
            percent_of_untraced(row, finding->saves), about_time(finding->low).text,
            about_time(finding->high).text);
    }
    tell_culprits(out, finding);
}

static void tell_replay(FILE *out, const Row *row) {
    double tracing = own_figure(row, TRACE_TRACING);
    if (!isnan(own_figure(row, TRACE_REPLAY_ERROR)))
        say(out, 0, "A replay by CUDA's rules comes within %.1f%% of that time. %s %s.",
            ceil(10 * own_figure(row, TRACE_REPLAY_ERROR)) / 10,
            isnan(tracing) ? "The tracer's cost is not known, so savings are out of the replay's"
                           : "Savings are for a run with no tracer, which is predicted to take",
            about_time(own_figure(row, TRACE_UNTRACED)).text);
    else if (!isnan(tracing))
        say(out, 0,
            "Tracing adds %s to a launch on this machine, or about %s to the host's time here.",
            about_time(tracing).text, about_time(own_figure(row, TRACE_KERNELS) * tracing).text);
    if (own_figure(row, TRACE_PAGE_FAULTS) >= WORTH_SHOWING * row->figures.wall.median)
        say(out, 0,
            "Kernels waited %s for managed memory to arrive, page by page. The tracer makes such "
            "faults slower.",
            about_time(own_figure(row, TRACE_PAGE_FAULTS)).text);
}

static void sum_up(FILE *out, const Row *row, int findings) {
    double together = own_figure(row, TRACE_ALL_FIXES);
    if (findings == 1 || (findings > 1 && isnan(together)))
        return;
    fputc('\n', out);
    if (findings > 1)
        say(out, 0, "Fixes interact. Together, these %d are predicted to save %s (%.0f%%).",
            findings, about_time(together).text, percent_of_untraced(row, together));
    else if (isnan(together))
        say(out, 0, "No finding: nothing that a trace can show makes the steady work 20%% longer.");
    else
        say(out, 0, "No finding: none of the fixes that streamlab knows is predicted to save 5%%.");
    if (findings == 0 && row->verdict.limit != LIMIT_NONE)
        say(out, 0, "Limit: %s, with %s", limit_names[row->verdict.limit], row->verdict.evidence);
}

static void conclude(FILE *out, const Sweep *sweep) {
    const Row *row = sweep->good.at[0];
    const Explanation *explanation = sweep->results->explanation;
    say(out, 0,
        "Start-up took %s, of which %s loaded kernels, and is left out. In the %s of steady work "
        "that follow, the GPU was busy %.0f%% of the time.",
        about_time(own_figure(row, TRACE_START_UP)).text,
        about_time(own_figure(row, TRACE_START_UP_LOADING)).text,
        about_time(row->figures.wall.median).text,
        percent_of_wall(row, own_figure(row, TRACE_BUSY)));
    tell_levels(out, row, &explanation->activity);
    tell_replay(out, row);
    for (int i = 0; i < explanation->finding_count; i++)
        tell_finding(out, row, &explanation->findings[i], i + 1);
    sum_up(out, row, explanation->finding_count);
}

static bool has_slices(const Sweep *sweep) {
    return sweep->results->explanation->activity.slice_count > 1;
}

static bool write_activity(FILE *out, const Sweep *sweep, Error *error) {
    (void)error;
    const Activity *activity = &sweep->results->explanation->activity;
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
    return number_cell("%.0f%%", percent_of_wall(row, own_figure(row, TRACE_BUSY)));
}

static const Column start_up_column = {"start-up", "from the program's start to its steady work",
                                       .figure = TRACE_START_UP};
static const Column steady_column = {"steady", "from there to the end of the last kernel",
                                     .cell = wall_cell};
static const Column busy_column = {
    "busy", "the share of that time with a kernel, copy or memset going on", .cell = busy_cell};
static const Column kernels_column = {"kernels", "those in the steady work",
                                      .figure = TRACE_KERNELS, .format = "%.0f"};

const KindReport trace_kind = {
    .columns = COLUMNS(&start_up_column, &steady_column, &kernels_column, &busy_column,
                       &peak_column, &limit_column),
    .conclude = conclude,
    .graphs = GRAPHS(&timeline_graph,
                     &(const Graph){"activity", activity_script, has_slices, write_activity}),
};
