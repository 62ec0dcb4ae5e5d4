// "Can copies overlap compute?"
#include "experiment/figures/pipeline.h"
#include "report/kind.h"
#include "report/lines.h"
#include "report/prose.h"

#define SETTINGS \
    (KEY_BIT(KEY_CHUNKS) | KEY_BIT(KEY_STREAMS) | KEY_BIT(KEY_ORDER) | KEY_BIT(KEY_HOST_MEMORY))

static double over_bound(const Row *row) {
    return row->figures.wall.median / own_figure(row, PIPELINE_BOUND);
}

static void tell_bound(FILE *out, const Row *best) {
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
}

// The best that can be done when one setting is not the best one's.
static void tell_handicap(FILE *out, Rows rows, const Row *best, KeyId key, int64_t value) {
    const Row *other = quickest_with(rows, key, value);
    if (other && other != best)
        say(out, 2, "With %s, the best is %s, %.1f times as long.",
            point_describe(&other->point, KEY_BIT(key)).text,
            about_time(other->figures.wall.median).text,
            other->figures.wall.median / best->figures.wall.median);
}

static void conclude_setting(FILE *out, Rows rows) {
    const Row *best = rows_quickest(rows);
    const char *answer = isnan(best->speedup)         ? ""
                         : best->speedup >= REAL_GAIN ? "Yes, copies overlap compute. "
                                                      : "Here copies gain nothing from overlap. ";
    say(out, 0,
        "%sThe best setting is %s: %s goes up, through the kernel and down in %s, or %.1f GB/s%s.",
        answer, point_describe(&best->point, SETTINGS).text,
        about_size(best->point.work.bytes).text, about_time(best->figures.wall.median).text,
        best->figures.throughput,
        number_cell(", %.1fx as fast as in one piece", best->speedup).text);
    tell_bound(out, best);
    tell_handicap(out, rows, best, KEY_STREAMS, 1);
    tell_handicap(out, rows, best, KEY_ORDER, !best->point.order);
    tell_handicap(out, rows, best, KEY_HOST_MEMORY, !best->point.work.host_memory);
}

static void conclude(FILE *out, const Sweep *sweep) {
    conclude_each(out, sweep, SETTINGS, conclude_setting);
    if (sweep->results->meta.source == SOURCE_MEASURED)
        say(out, 0,
            "Every word was checked in each point's first round, and one of every page after "
            "that.");
}

static void write_figures(FILE *out, const Row *row) {
    double throughput = row->figures.throughput;
    fprintf(out, "%f %f", throughput, throughput * over_bound(row));
}

static bool write_graph(FILE *out, const Sweep *sweep, Error *error) {
    (void)error;
    write_curves(out, sweep,
                 &(Curves){"Data going up, through a kernel and down",
                           "throughput",
                           "%g GB/s",
                           {"the bound"},
                           KEY_CHUNKS,
                           KEY_STREAMS,
                           .write_figures = write_figures});
    return true;
}

static Label bound_cell(const Row *row) {
    return number_cell("%.2fx", over_bound(row));
}

static Label throughput_cell(const Row *row) {
    return number_cell("%.1f", row->figures.throughput);
}

static const Column throughput_column = {"GB/s", "the data's size over the wall time",
                                         .cell = throughput_cell};
static const Column bound_column = {
    "of bound",
    "the wall time over the longer of the kernel alone and the two whole copies at once",
    .cell = bound_cell};

const KindReport pipeline_kind = {
    .columns = COLUMNS(&wall_column, &interval_column, &predicted_column, &throughput_column,
                       &bound_column),
    .conclude = conclude,
    .graphs = GRAPHS(&(const Graph){"pipeline", curves_script, NULL, write_graph}),
};
