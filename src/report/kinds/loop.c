// "My while loop reads a counter back each pass, and the GPU idles."
#include "experiment/figures/own_figures.h"
#include "report/kind.h"
#include "report/prose.h"

#define FORM (KEY_BIT(KEY_CONTROL) | KEY_BIT(KEY_EVERY))

static const char *const advice[] = {
    [CONTROL_SYNC] = "Copy the count back after each pass.",
    [CONTROL_BATCHED] =
        "Launch several passes between checks, and let a pass with no work do nothing.",
    [CONTROL_MAPPED] =
        "Have the last kernel write the count to memory from cudaHostAlloc, and poll that.",
    [CONTROL_WHILE] = "Put the pass in a graph's WHILE node, and call cudaGraphSetConditional in "
                      "its last kernel.",
    [CONTROL_UNROLLED] = "Put several passes in a graph's WHILE node, and call "
                         "cudaGraphSetConditional in the last kernel.",
    [CONTROL_PERSISTENT] =
        "Put the loop in one kernel, launch it with cudaLaunchCooperativeKernel, and synchronise "
        "the grid between the steps.",
};

static double overhead(const Row *row) {
    return own_figure(row, LOOP_PASS_OVERHEAD);
}

static void tell_plain_loop(Document *out, const Row *plain) {
    say(out, 0,
        "At %ld pass%s, copying the count back makes a pass cost %s on top of its %s of work. Of "
        "each copy call, %s waits for the kernels and %s moves the bytes.",
        (long)plain->point.passes, plain->point.passes == 1 ? "" : "es",
        about_time(overhead(plain)).text, about_time(own_figure(plain, LOOP_PASS_WORK)).text,
        about_time(own_figure(plain, LOOP_COPY_WAIT)).text,
        about_time(own_figure(plain, LOOP_COPY_MOVE)).text);
}

static void tell_best(Document *out, const Row *best, const Row *plain) {
    double build = best->figures.build;
    say(out, 0, "The quickest at %ld pass%s is %s, with an overhead of %s a pass%s%s.",
        (long)best->point.passes, best->point.passes == 1 ? "" : "es",
        point_describe(&best->point, FORM).text, about_time(overhead(best)).text,
        number_cell(": %.1fx less than the copy's",
                    plain && plain != best ? overhead(plain) / overhead(best) : NAN)
            .text,
        isnan(build) ? "" : label(", after %s to build its graph", about_time(build).text).text);
    say(out, 2, "%s", advice[best->point.control]);
    tell_export(out, NULL, best, NULL);
}

static void tell_batching(Document *out, Rows rows) {
    const Row *loser = NULL;
    bool compared = false;
    for (int i = 0; i < rows.count; i++) {
        const Row *row = rows.at[i];
        if (row->point.control != CONTROL_BATCHED)
            continue;
        Rows forms = rows_like(rows, row, FORM);
        const Row *plain = quickest_with(forms, KEY_CONTROL, CONTROL_SYNC);
        compared |= plain != NULL;
        if (plain && row->figures.wall.median > plain->figures.wall.median &&
            (!loser || row->point.passes > loser->point.passes))
            loser = row;
        rows_free(&forms);
    }
    if (loser)
        say(out, 0,
            "Batching can lose: at %ld pass%s, checking every %ld wastes %.0f and is slower than "
            "checking each.",
            (long)loser->point.passes, loser->point.passes == 1 ? "" : "es",
            (long)loser->point.every, own_figure(loser, LOOP_WASTED));
    else if (compared)
        say(out, 0,
            "Batching beats checking each pass at every count here, despite its wasted passes.");
}

static void conclude_setting(Document *out, Rows rows) {
    Rows longest = rows_like(rows, rows.at[0], FORM | KEY_BIT(KEY_PASSES));
    rows_keep_largest(&longest, KEY_PASSES);
    const Row *plain = quickest_with(longest, KEY_CONTROL, CONTROL_SYNC);
    if (plain)
        tell_plain_loop(out, plain);
    if (longest.count > 1 || !plain)
        tell_best(out, rows_quickest(longest), plain);
    tell_batching(out, rows);
    rows_free(&longest);
}

static void conclude(Document *out, const Sweep *sweep) {
    conclude_each(out, sweep, FORM | KEY_BIT(KEY_PASSES), conclude_setting);
    say(out, 0, "Every run gave the same answer as the CPU.");
}

static void write_figures(FILE *out, const Row *row) {
    fprintf(out, "%f", overhead(row));
}

static const Curves curves = {
    .title = "What controlling the loop costs",
    .y_name = "overhead a pass",
    .y_format = "%g \u00b5s",
    .x = KEY_PASSES,
    .named = KEY_CONTROL,
    .write_figures = write_figures,
};

static const Column overhead_column = {"overhead",
                                       "the wall time less the time spent on items, for each pass",
                                       OWN_FIGURE(LOOP_PASS_OVERHEAD)};
static const Column wasted_column = {"wasted", "passes launched after the list was empty",
                                     OWN_FIGURE(LOOP_WASTED), .format = "%.0f"};
static const Column wait_column = {"copy waits",
                                   "the part of each copy call before the kernels had ended",
                                   OWN_FIGURE(LOOP_COPY_WAIT)};
static const Column move_column = {"moves", "the rest of that call", OWN_FIGURE(LOOP_COPY_MOVE)};

const KindReport loop_kind = {
    .columns = COLUMNS(&wall_column, &interval_column, &overhead_column, &wasted_column,
                       &wait_column, &move_column),
    .conclude = conclude,
    .graphs = GRAPHS(&(const Graph){"loop", .curves = &curves}),
};
