// The report of a traced program: how its time went, and then each finding with what it would save.
#include <string.h>
#include <sys/param.h>

#include "base/demangle.h"
#include "base/memo.h"
#include "base/printable.h"
#include "report/kind.h"
#include "report/prose.h"
#include "report/recording/page.h"
#include "report/recording/wording.h"
#include "report/terminal.h"

#define WORTH_SHOWING 0.005
enum { COUNTED_SINGLY = 4, MOST_OF_A_KIND = 3, INDENT = 3 };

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

static void tell_findings(FILE *out, const Sweep *sweep, int indent) {
    ToldFinding told;
    int number = 0;
    for (int i = 0; i < sweep->results->explanation->finding_count; i++) {
        if (!tell_finding(sweep, i, &told))
            continue;
        say(out, 0, "\n%d. %s: %s", ++number, told.title.text, told.saving.text);
        if (*told.place.text)
            say(out, indent, "%s%s%s", told.place.text, *told.source.text ? ": " : ".",
                told.source.text);
        const Sentence *lines[] = {&told.proof,     &told.evidence,    &told.advice,
                                   &told.condition, &told.other_lines, &told.culprits,
                                   &told.elsewhere};
        for (int line = 0; line < COUNT_OF(lines); line++)
            if (*lines[line]->text)
                say(out, indent, "%s", lines[line]->text);
    }
}

static void tell_portions(FILE *out, const Sweep *sweep) {
    const Row *row = sweep->good.at[0];
    Portion portions[MOST_PORTIONS];
    char list[512] = "";
    for (int i = 0, count = portions_of(row, portions); i < count; i++)
        APPEND(list, "%s%s %s (%.0f%%)", i ? ", " : "", portions[i].name,
               about_time(portions[i].time).text, portions[i].percent);
    if (*list)
        say(out, 0, "Where %s goes: %s.", has_passes(row) ? "a pass" : "the window", list);
    if (own_figure(row, TRACE_COMMUNICATION) > 0)
        say(out, 0, "Communication takes %s, and %.0f%% of it overlaps compute.",
            about_time(for_a_pass(row, own_figure(row, TRACE_COMMUNICATION))).text,
            own_figure(row, TRACE_COMMUNICATION_OVERLAP));
    const Activity *activity = &sweep->results->explanation->activity;
    double overlapping = 0;
    for (int i = 2; i < activity->level_count; i++)
        overlapping += activity->levels[i].time;
    if (overlapping >= WORTH_SHOWING * row->figures.wall.median)
        tell_levels(out, row, activity);
}

// With no table.
static void open_report(FILE *out, const Sweep *sweep, int indent) {
    say(out, 0, "%s", headline(sweep).text);
    tell_findings(out, sweep, indent);
    Memo memo;
    sum_up_findings(memo_open(&memo), sweep);
    char *sum = memo_close(&memo);
    fprintf(out, "\n%s%s", sum, *sum ? "\n" : "");
    free(sum);
    tell_portions(out, sweep);
}

static void conclude(FILE *out, const Sweep *sweep) {
    open_report(out, sweep, 2);
    tell_method(out, sweep);
}

static void print_totals(FILE *out, Totals totals) {
    if (totals.count > 1)
        fprintf(out, "\n  %-6s %7s %8s %5s  %s\n", "", "count", "total", "share",
                "the longest in the window");
    for (TotalKind kind = TOTAL_KERNEL; kind < TOTAL_KINDS; kind++)
        for (int i = 0, shown = 0; i < totals.count && shown < MOST_OF_A_KIND; i++) {
            const Total *total = &totals.at[i];
            if (total->kind != kind || (shown > 0 && total->share < 1))
                continue;
            char *name = short_name(total->name);
            fprintf(out, "  %-6s %7d %8s %4.0f%%  %s\n", shown++ ? "" : total_kind_names[kind],
                    total->count, about_time(total->time).text, total->share, name);
            free(name);
        }
}

static void wrap_up(FILE *out, Memo *memo) {
    char *prose = memo_close(memo);
    print_wrapped(out, prose);
    free(prose);
}

static void print(FILE *out, const Sweep *sweep) {
    Memo memo;
    open_report(memo_open(&memo), sweep, INDENT);
    wrap_up(out, &memo);
    print_totals(out, totals_of_row(sweep->results, sweep->good.at[0]));
    fputc('\n', out);
    if (sweep->all.count > 1) {
        print_table(out, sweep);
        fputc('\n', out);
    }
    tell_method(memo_open(&memo), sweep);
    wrap_up(out, &memo);
    fputc('\n', out);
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

static const Column gpu_column = {"GPU", "its number", .figure = TRACE_GPU, .format = "%.0f"};
static const Column window_column = {"window", "the time that is explained", .cell = wall_cell};
static const Column pass_column = {"pass", "the mean time of one turn of the program's loop",
                                   .figure = TRACE_PASS};
static const Column busy_column = {
    "busy", "the share of the window with a kernel, copy or memset going on", .cell = busy_cell};
static const Column kernels_column = {"kernels", "those in the window", .figure = TRACE_KERNELS,
                                      .format = "%.0f"};
static const Column overlap_column = {"overlap",
                                      "the share of its communication that runs beside compute",
                                      .figure = TRACE_COMMUNICATION_OVERLAP, .format = "%.0f%%"};
static const Column replay_column = {"replay error", "how far the replay is from the recorded time",
                                     .figure = TRACE_REPLAY_ERROR, .format = "%.1f%%"};

const KindReport trace_kind = {
    .columns = COLUMNS(&gpu_column, &window_column, &pass_column, &kernels_column, &busy_column,
                       &peak_column, &overlap_column, &replay_column, &limit_column),
    .conclude = conclude,
    .graphs = GRAPHS(&pass_graph,
                     &(const Graph){"activity", activity_script, has_slices, write_activity}),
    .print = print,
    .put_opening = put_recording,
};
