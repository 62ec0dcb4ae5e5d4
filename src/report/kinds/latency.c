// "My launch takes 100 ms": start-up, the first launch and steady launches, told apart.
#include "base/alloc.h"
#include "experiment/config/kinds.h"
#include "experiment/figures/own_figures.h"
#include "report/kind.h"
#include "report/ladder.h"

enum { START_UP, STEADY, ON_THE_CPU };

static Label figure_text(const Row *row, int figure) {
    return time_cell(own_figure(row, figure));
}

// Start-up does not depend on the arguments, so it is the median over their sizes.
static double start_up_time(Rows rows, const Row *like, int figure) {
    Rows alike = rows_like(rows, like, KEY_BIT(KEY_ARGUMENT_BYTES));
    double *times = NEW(double, alike.count);
    for (int i = 0; i < alike.count; i++)
        times[i] = own_figure(alike.at[i], figure);
    double middle = median(times, alike.count);
    free(times);
    rows_free(&alike);
    return middle;
}

static void tell_start_up(Document *out, Rows rows) {
    Rows loadings = rows_distinct(rows, KEY_BIT(KEY_ARGUMENT_BYTES));
    say(out, 0,
        "A process pays once to start CUDA, in its first call. If that call is a launch, the "
        "launch seems to take this long:");
    for (int i = 0; i < loadings.count; i++) {
        const Row *row = loadings.at[i];
        say(out, 2, "With %s loading, the context takes %s, and the first launch %s more.",
            point_value(&row->point, KEY_LOADING).text,
            time_cell(start_up_time(rows, row, LATENCY_CONTEXT)).text,
            time_cell(start_up_time(rows, row, LATENCY_FIRST_LAUNCH)).text);
    }
    rows_free(&loadings);
}

static void tell_steady(Document *out, const Row *row) {
    say(out, 2,
        "With %s of arguments, the call takes %s, the kernel starts %s after it begins, and the "
        "round trip takes %s (99%%: %s, %s and %s). A plain CPU call takes %s.",
        about_size(row->point.argument_bytes).text, figure_text(row, LATENCY_CALL).text,
        figure_text(row, LATENCY_TO_START).text, figure_text(row, LATENCY_TRIP).text,
        figure_text(row, LATENCY_CALL_P99).text, figure_text(row, LATENCY_TO_START_P99).text,
        figure_text(row, LATENCY_TRIP_P99).text, figure_text(row, LATENCY_CPU_CALL).text);
}

static void tell_depth(Document *out, const Row *row) {
    double depth = own_figure(row, LATENCY_QUEUE_DEPTH);
    if (isnan(depth))
        say(out, 0,
            "No launch blocked behind a running kernel, so the queue's depth is not known.");
    else if (depth < 1)
        say(out, 0, "Every launch waits for its kernel, so none are queued.");
    else
        say(out, 0, "A stream holds %.0f launch%s. The next call blocks until the GPU makes room.",
            depth, depth < 1.5 ? "" : "es");
}

static void tell_own_steady(Document *out, const Row *row) {
    bool has_tail = !isnan(own_figure(row, LATENCY_TRIP_P99));
    say(out, 0,
        "After that, the call takes %s, and the round trip, which includes the work, takes %s%s.",
        figure_text(row, LATENCY_CALL).text, figure_text(row, LATENCY_TRIP).text,
        has_tail ? label(" (99%%: %s and %s)", figure_text(row, LATENCY_CALL_P99).text,
                         figure_text(row, LATENCY_TRIP_P99).text)
                       .text
                 : "");
}

static void conclude_setting(Document *out, Rows rows) {
    tell_start_up(out, rows);
    if (has_own_work(&rows.at[0]->point)) {
        tell_own_steady(out, rows.at[0]);
        return;
    }
    Rows sizes = rows_like(rows, rows.at[0], KEY_BIT(KEY_ARGUMENT_BYTES));
    rows_sort_by(&sizes, KEY_ARGUMENT_BYTES);
    rows_thin(&sizes, 2);
    say(out, 0, "After that a launch takes microseconds, so warm up before you time one:");
    for (int i = 0; i < sizes.count; i++)
        tell_steady(out, sizes.at[i]);
    tell_depth(out, sizes.at[0]);
    rows_free(&sizes);
}

static void conclude(Document *out, const Sweep *sweep) {
    conclude_each(out, sweep, KEY_BIT(KEY_ARGUMENT_BYTES) | KEY_BIT(KEY_LOADING), conclude_setting);
}

static void add_start_up_rungs(Ladder *ladder, const Sweep *sweep, int figure, const char *name) {
    Rows settings = rows_distinct(sweep->good, KEY_BIT(KEY_ARGUMENT_BYTES));
    KeySet named = (sweep->swept | KEY_BIT(KEY_LOADING)) & ~KEY_BIT(KEY_ARGUMENT_BYTES);
    for (int i = 0; i < settings.count; i++)
        ladder_add(ladder,
                   (Rung){.group = START_UP,
                          start_up_time(sweep->good, settings.at[i], figure),
                          {NAN, NAN}},
                   "%s, %s", name, point_describe(&settings.at[i]->point, named).text);
    rows_free(&settings);
}

static void add_steady_rungs(Ladder *ladder, const Sweep *sweep, int figure, const char *name) {
    Rows sizes = rows_like(sweep->good, sweep->good.at[0], KEY_BIT(KEY_ARGUMENT_BYTES));
    for (int i = 0; i < sizes.count; i++) {
        const double *times = &sizes.at[i]->figures.own.of[figure];
        Rung rung = figure == LATENCY_CPU_CALL
                        ? (Rung){.group = ON_THE_CPU, times[0], {NAN, NAN}}
                        : (Rung){.group = STEADY, times[0], {times[1], times[2]}};
        if (!has_own_work(&sizes.at[i]->point))
            ladder_add(ladder, rung, "%s, %s of arguments", name,
                       about_size(sizes.at[i]->point.argument_bytes).text);
        else if (!isnan(rung.bar))
            ladder_add(ladder, rung, "%s", name);
    }
    rows_free(&sizes);
}

static bool write_graph(FILE *out, const Sweep *sweep, Error *error) {
    (void)error;
    bool is_own = has_own_work(&sweep->good.at[0]->point);
    Ladder ladder = {"What a launch costs",
                     {"once a process", "every launch: median", is_own ? "" : "for comparison"},
                     .marks = {"90th percentile", "99th percentile"}};
    add_start_up_rungs(&ladder, sweep, LATENCY_CONTEXT, "creating the context");
    add_start_up_rungs(&ladder, sweep, LATENCY_FIRST_LAUNCH, "the first round trip");
    add_steady_rungs(&ladder, sweep, LATENCY_TRIP, "round trip");
    add_steady_rungs(&ladder, sweep, LATENCY_TO_START, "call to start");
    add_steady_rungs(&ladder, sweep, LATENCY_CALL, "the call");
    add_steady_rungs(&ladder, sweep, LATENCY_CPU_CALL, "a CPU call");
    write_ladder(out, sweep, &ladder);
    return true;
}

static const Column columns[] = {
    {"context", "from a fresh process's first CUDA call to its context",
     OWN_FIGURE(LATENCY_CONTEXT)},
    {"first", "the first launch, and the wait for it", OWN_FIGURE(LATENCY_FIRST_LAUNCH)},
    {"call", "the median launch call", OWN_FIGURE(LATENCY_CALL)},
    {"to start", "from the start of the call to the start of the kernel",
     OWN_FIGURE(LATENCY_TO_START)},
    {"round trip", "a launch, and the wait for it", OWN_FIGURE(LATENCY_TRIP)},
    {"p99", "the 99th percentile of the round trip", OWN_FIGURE(LATENCY_TRIP_P99)},
    {"CPU call", "a function call that copies the same arguments", OWN_FIGURE(LATENCY_CPU_CALL)},
    {"depth", "the launches that a stream holds before a call blocks",
     OWN_FIGURE(LATENCY_QUEUE_DEPTH), .format = "%.0f"},
};

const KindReport latency_kind = {
    .columns = COLUMNS(&columns[0], &columns[1], &columns[2], &columns[3], &columns[4], &columns[5],
                       &columns[6], &columns[7]),
    .conclude = conclude,
    .graphs = GRAPHS(&(const Graph){"latency", ladder_script, .write_data = write_graph}),
};
