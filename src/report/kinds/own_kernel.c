// The user's kernel: how many of its launches are worth running at once?
#include <string.h>

#include "experiment/config/launch.h"
#include "report/kinds/shared.h"
#include "report/modes.h"
#include "report/prose.h"

#define NEARLY_BEST 0.9
#define LEAST_GAIN 1.1

static double throughput(const Row *row) {
    return (double)row->point.streams / row->figures.wall.median;
}

static const Row *best_throughput(Rows by_streams) {
    const Row *best = by_streams.at[0];
    for (int i = 1; i < by_streams.count; i++)
        best = throughput(by_streams.at[i]) > throughput(best) ? by_streams.at[i] : best;
    return best;
}

// The first that comes near the best.
static const Row *enough_streams(Rows by_streams) {
    const Row *const *row = by_streams.at;
    double best = throughput(best_throughput(by_streams));
    while (throughput(*row) < NEARLY_BEST * best)
        row++;
    return *row;
}

static bool gains_nothing(const Row *row) {
    return row->point.streams > 1 && row->speedup < LEAST_GAIN;
}

static bool still_gains(Rows by_streams) {
    const Row *last = by_streams.at[by_streams.count - 1];
    return by_streams.count > 1 && enough_streams(by_streams) == last && !gains_nothing(last);
}

static void tell_worth(Document *out, Rows by_streams) {
    const Row *worth = enough_streams(by_streams);
    long streams = (long)worth->point.streams;
    Label gain = number_cell(", %.1fx as fast as on one stream", worth->speedup);
    if (gains_nothing(worth))
        say(out, 0,
            "Streams gain nothing here: on %ld streams it runs %.1fx as fast as on one, with %d at "
            "once.",
            streams, worth->speedup, worth->figures.peak);
    else if (still_gains(by_streams))
        say(out, 0, "It still gains at %ld streams, where %d run%s at once%s.", streams,
            worth->figures.peak, worth->figures.peak == 1 ? "s" : "", gain.text);
    else
        say(out, 0,
            "%ld stream%s worth using: %d run%s at once%s. More streams add %.0f%% at most.",
            streams, streams == 1 ? " is" : "s are", worth->figures.peak,
            worth->figures.peak == 1 ? "s" : "", gain.text,
            100 * (throughput(best_throughput(by_streams)) / throughput(worth) - 1));
}

// With a cost for each stream and one for the whole sample, n kernels of length L take
// L + fixed + (n - 1) each, against n L + fixed on one stream.
static double length_for(double fraction, double streams, double fixed, double each) {
    double ideal = fraction * streams;
    return fmax(0, (ideal * (fixed + (streams - 1) * each) - fixed) / (streams - ideal));
}

static void tell_lengths_needed(Document *out, Rows launch_bound, StreamCost cost) {
    const Row *first = launch_bound.at[0];
    const Point *point = &first->point;
    double streams = (double)launch_bound.at[launch_bound.count - 1]->point.streams;
    if (point->launch != LAUNCH_STREAMS || point->repeat > 1 || point->start == START_COLD ||
        strcmp(point->steps, actions[DO_KERNEL].name) != 0)
        return;
    double fixed = fmax(0, first->figures.wall.median - first->figures.kernel -
                               (double)(point->streams - 1) * cost.submit);
    say(out, 0,
        "With %.0f streams, half of the ideal speed-up is predicted to need kernels of about %s, "
        "and 90%% of it kernels of about %s.",
        streams, about_time(length_for(0.5, streams, fixed, cost.submit)).text,
        about_time(length_for(0.9, streams, fixed, cost.submit)).text);
}

// Past the count at which the GPU is full, an extra stream adds a kernel's time and not a launch's.
static void tell_stream_cost(Document *out, Rows by_streams) {
    Rows launch_bound = {by_streams.at, 0};
    while (launch_bound.count < by_streams.count &&
           (by_streams.at[launch_bound.count]->verdict.limit == LIMIT_NONE ||
            by_streams.at[launch_bound.count]->verdict.limit == LIMIT_LAUNCH))
        launch_bound.count++;
    StreamCost cost = stream_cost(launch_bound.count > 1 ? launch_bound : by_streams);
    say(out, 0, "%s%s.", stream_cost_text(cost).text,
        launch_bound.count > 1 && launch_bound.count < by_streams.count
            ? label(", up to %ld streams",
                    (long)by_streams.at[launch_bound.count - 1]->point.streams)
                  .text
            : "");
    if (launch_bound.count > 1)
        tell_lengths_needed(out, launch_bound, cost);
}

static void conclude_setting(Document *out, Rows by_streams) {
    rows_sort_by(&by_streams, KEY_STREAMS);
    const Row *first = by_streams.at[0];
    const OwnKernel *own = &first->point.own;
    say(out, 0,
        "%s takes %s alone. It uses %.0f registers a thread, and its blocks can fill %.0f%% of an "
        "SM's threads.",
        *own->function ? own->function : "The kernel", about_time(first->figures.kernel).text,
        first->figures.registers, first->figures.occupancy);
    if (by_streams.count < 2)
        return;
    tell_worth(out, by_streams);
    tell_stream_cost(out, by_streams);
}

static void tell_of_difference(Document *out, const Sweep *sweep, const Row *row, int count) {
    say(out, 0,
        "The output repeats on one stream, but DIFFERS on many, at %d point%s%s%s. The launches "
        "may share something, such as a __device__ variable, or the result may depend on the order "
        "in which blocks run, as sums with atomicAdd do.",
        count, plural(count), sweep->swept ? "; the first is " : "",
        point_describe(&row->point, sweep->swept).text);
}

void tell_of_output(Document *out, const Sweep *sweep) {
    int counts[OUTPUT_VARIES + 1] = {0};
    const Row *differing = NULL;
    for (int i = 0; i < sweep->good.count; i++) {
        const Row *row = sweep->good.at[i];
        if ((int)row->figures.output == NONE || row->point.streams == 1 ||
            launch_of(&row->point)->one_stream)
            continue;
        if (counts[row->figures.output]++ == 0 && row->figures.output == OUTPUT_DIFFERS)
            differing = row;
    }
    if (differing)
        tell_of_difference(out, sweep, differing, counts[OUTPUT_DIFFERS]);
    else if (counts[OUTPUT_SAME] > 0 && counts[OUTPUT_VARIES] > 0)
        say(out, 0,
            "At %d point%s the output is the same on many streams as on one. At %d it changes even "
            "on one stream, so there it cannot be checked.",
            counts[OUTPUT_SAME], plural(counts[OUTPUT_SAME]), counts[OUTPUT_VARIES]);
    else if (counts[OUTPUT_SAME] > 0)
        say(out, 0, "The output is the same on many streams as on one, in every sample.");
    else if (counts[OUTPUT_VARIES] > 0)
        say(out, 0,
            "The output changes between runs even on one stream, so it cannot be checked on many.");
    else
        say(out, 0, "Its output is not checked.");
    say(out, 0,
        "CUPTI gives these times, and makes each launch a few microseconds slower than in your "
        "program.");
}

// Where any point has filled the machine, its finding says that more streams cannot help.
static bool has_room_for_more_streams(const Sweep *sweep) {
    const Results *results = sweep->results;
    for (const Row *row = results->rows; row < results->rows + results->row_count; row++)
        if (limit_is_capacity(row->verdict.limit))
            return false;
    Rows by_streams =
        rows_like(sweep->good, sweep->good.at[sweep->good.count - 1], KEY_BIT(KEY_STREAMS));
    rows_sort_by(&by_streams, KEY_STREAMS);
    bool gains = still_gains(by_streams);
    rows_free(&by_streams);
    return gains;
}

static void conclude(Document *out, const Sweep *sweep) {
    conclude_each(out, sweep, KEY_BIT(KEY_STREAMS), conclude_setting);
    if (has_room_for_more_streams(sweep))
        say(out, 0, "Sweep more streams to find the limit.");
    tell_of_output(out, sweep);
    tell_modes(out, sweep);
    tell_findings(out, sweep);
}

static void write_figures(FILE *out, const Row *row) {
    fprintf(out, "%f %d", row->speedup, row->figures.peak);
}

static const Curves curves = {
    .title = "Speed-up over one stream",
    .y_name = "serial time / wall time",
    .y_format = "%gx",
    .guides = {"kernels at once"},
    .x = KEY_STREAMS,
    .named = KEY_BLOCK,
    .write_figures = write_figures,
};

static const Column registers_column = {"registers", "for each thread",
                                        ROW_FIGURE(figures.registers), .format = "%.0f"};
static const Column occupancy_column = {"occupancy",
                                        "the share of an SM's threads that such blocks can fill",
                                        ROW_FIGURE(figures.occupancy), .format = "%.0f%%"};

const KindReport own_kernel_kind = {
    .columns =
        COLUMNS(&wall_column, &interval_column, &latency_column, &submit_column, &peak_column,
                &speedup_column, &registers_column, &occupancy_column, &limit_column),
    .conclude = conclude,
    .graphs = GRAPHS(&(const Graph){"speedup", .curves = &curves}, &split_graph, &timeline_graph,
                     &modes_graph),
};
