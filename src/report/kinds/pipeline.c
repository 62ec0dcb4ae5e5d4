// "Can copies overlap compute?"
#include "experiment/config/chunks.h"
#include "experiment/config/kinds.h"
#include "experiment/figures/own_figures.h"
#include "report/kind.h"
#include "report/prose.h"

#define NEAR_BEST 0.03
#define SETTINGS \
    (KEY_BIT(KEY_CHUNKS) | KEY_BIT(KEY_STREAMS) | KEY_BIT(KEY_ORDER) | KEY_BIT(KEY_HOST_MEMORY))

static double over_bound(const Row *row) {
    return row->figures.wall.median / own_figure(row, PIPELINE_BOUND);
}

static void tell_bound(Document *out, const Row *best) {
    double kernel = own_figure(best, PIPELINE_WHOLE_KERNEL);
    double copies = own_figure(best, PIPELINE_COPIES);
    if (isnan(over_bound(best)))
        return;
    say(out, 0,
        "That is %.2f times the bound, which %s: the two whole copies take %s at once, and the "
        "kernel %s alone.",
        over_bound(best), copies > kernel ? "the link sets" : "the kernel sets",
        about_time(copies).text, about_time(kernel).text);
    if (over_bound(best) < 0.995 && copies > kernel)
        say(out, 0, "It can be under 1 because the link's speed wanders between measurements.");
    else if (over_bound(best) < 0.995 && has_own_work(&best->point))
        say(out, 0, "It is under 1 because the kernel is quicker in chunks than in one piece.");
}

// The best that can be done when one setting is not the best one's.
static void tell_handicap(Document *out, Rows rows, const Row *best, KeyId key, int64_t value) {
    const Row *other = quickest_with(rows, key, value);
    if (other && point_get(&best->point, key) != value)
        say(out, 2, "With %s, the best is %s, %.1f times as long.",
            point_describe(&other->point, KEY_BIT(key)).text,
            about_time(other->figures.wall.median).text,
            other->figures.wall.median / best->figures.wall.median);
}

static bool is_smaller(const Row *a, const Row *b) {
    if (a->point.chunks != b->point.chunks)
        return a->point.chunks < b->point.chunks;
    return a->point.streams != b->point.streams ? a->point.streams < b->point.streams
                                                : a->figures.wall.median < b->figures.wall.median;
}

static const Row *smallest_near(Rows rows, const Row *quickest) {
    const Row *smallest = quickest;
    for (int i = 0; i < rows.count; i++)
        if (rows.at[i]->figures.wall.median <= (1 + NEAR_BEST) * quickest->figures.wall.median &&
            is_smaller(rows.at[i], smallest))
            smallest = rows.at[i];
    return smallest;
}

static void tell_choice(Document *out, Rows rows) {
    const Row *quickest = rows_quickest(rows);
    const Row *best = smallest_near(rows, quickest);
    const char *answer = isnan(best->speedup)         ? ""
                         : best->speedup >= REAL_GAIN ? "Yes, copies overlap compute. "
                                                      : "Here copies gain nothing from overlap. ";
    say(out, 0, "%sUse %s: %s goes through in %s, or %.1f GB/s%s.", answer,
        point_describe(&best->point, SETTINGS).text, about_size(pipeline_bytes(&best->point)).text,
        about_time(best->figures.wall.median).text, best->figures.throughput,
        number_cell(", %.1fx as fast as in one piece", best->speedup).text);
    if (best != quickest)
        say(out, 0,
            "It is the smallest setting within %.0f%% of the quickest, which takes %s at %s.",
            100 * NEAR_BEST, about_time(quickest->figures.wall.median).text,
            point_describe(&quickest->point, point_differences(&best->point, &quickest->point))
                .text);
    tell_bound(out, best);
    tell_handicap(out, rows, best, KEY_STREAMS, 1);
    tell_handicap(out, rows, best, KEY_ORDER, !best->point.order);
    tell_handicap(out, rows, best, KEY_HOST_MEMORY, !best->point.work.host_memory);
    tell_export(out, "This prints that setting as a program:", best, NULL);
}

static int count_cut_with(Rows rows, OutputCheck output) {
    int count = 0;
    for (int i = 0; i < rows.count; i++)
        count += rows.at[i]->figures.output == output && rows.at[i]->point.chunks > 1;
    return count;
}

// A kernel that is wrong in some chunks cannot be trusted in any.
static void conclude_setting(Document *out, Rows rows) {
    int differing = count_cut_with(rows, OUTPUT_DIFFERS);
    if (differing == 0) {
        tell_choice(out, rows);
        return;
    }
    const Row *quickest = rows_quickest(rows);
    say(out, 0,
        "The output in chunks DIFFERS from that in one piece, at %d point%s, so no setting is "
        "advised. The kernel may read its neighbours, need its place among all the items, which "
        "`offset` gives it, or add up floats in another order.",
        differing, plural(differing));
    say(out, 0, "If it were right, the quickest would be %s, in %s%s.",
        point_describe(&quickest->point, SETTINGS).text,
        about_time(quickest->figures.wall.median).text,
        number_cell(", %.1fx as fast as in one piece", quickest->speedup).text);
}

static void tell_of_checks(Document *out, Rows rows) {
    if (!has_own_work(&rows.at[0]->point))
        say(out, 0,
            "Every word was checked in each point's first round, and one of every page after "
            "that.");
    else if (count_cut_with(rows, OUTPUT_VARIES) > 0)
        say(out, 0,
            "The output changes between runs even in one piece, so the chunks cannot be checked.");
    else if (count_cut_with(rows, OUTPUT_SAME) > 0 && count_cut_with(rows, OUTPUT_DIFFERS) == 0)
        say(out, 0, "The output is the same in chunks as in one piece, in every sample.");
}

static void conclude(Document *out, const Sweep *sweep) {
    conclude_each(out, sweep, SETTINGS, conclude_setting);
    if (sweep->results->meta.source == SOURCE_MEASURED)
        tell_of_checks(out, sweep->good);
}

static void write_figures(FILE *out, const Row *row) {
    double throughput = row->figures.throughput;
    fprintf(out, "%f %f", throughput, throughput * over_bound(row));
}

static const Curves curves = {
    .title = "Data going up, through a kernel and down",
    .y_name = "throughput",
    .y_format = "%g GB/s",
    .guides = {"the bound"},
    .x = KEY_CHUNKS,
    .named = KEY_STREAMS,
    .write_figures = write_figures,
};

static Label bound_cell(const Row *row) {
    return number_cell("%.2fx", over_bound(row));
}

static const Column throughput_column = {"GB/s", "the data's size over the wall time",
                                         ROW_FIGURE(figures.throughput), .format = "%.1f"};
static const Column bound_column = {
    "of bound",
    "the wall time over the longer of the kernel alone and the two whole copies at once",
    .cell = bound_cell};

const KindReport pipeline_kind = {
    .columns = COLUMNS(&wall_column, &interval_column, &predicted_column, &throughput_column,
                       &bound_column),
    .conclude = conclude,
    .graphs = GRAPHS(&(const Graph){"pipeline", .curves = &curves}),
};
