#include "report/modes.h"

#include <math.h>

#include "experiment/config/launch.h"

enum { MOST_CONTESTS = 12 };

const Row *best_mode(Rows modes) {
    const Row *best = NULL;
    for (int i = 0; i < modes.count; i++)
        if (!launch_of(&modes.at[i]->point)->gated &&
            (!best || modes.at[i]->figures.wall.median < best->figures.wall.median))
            best = modes.at[i];
    return best;
}

static int64_t distance_from_plain(const Row *row) {
    return 2 * row->point.launch + row->point.result;
}

const Row *plainest_mode(Rows modes) {
    const Row *plainest = modes.at[0];
    for (int i = 1; i < modes.count; i++)
        if (distance_from_plain(modes.at[i]) < distance_from_plain(plainest))
            plainest = modes.at[i];
    return plainest;
}

Rows mode_contests(const Sweep *sweep) {
    Rows contests = rows_distinct(sweep->good, MODE_KEYS);
    rows_keep_largest(&contests, KEY_STREAMS);
    rows_thin(&contests, MOST_CONTESTS);
    return contests;
}

static void tell_winner(Document *out, const Sweep *sweep, const Row *contest) {
    Rows modes = rows_like(sweep->good, contest, MODE_KEYS);
    const Row *best = best_mode(modes);
    const Row *plain = plainest_mode(modes);
    KeySet mode = sweep->swept & MODE_KEYS;
    if (best)
        say(out, 2, "%s: %s, %s (%.2fx)",
            point_describe(&contest->point, (sweep->swept | KEY_BIT(KEY_LENGTH)) & ~MODE_KEYS).text,
            point_describe(&best->point, mode).text, about_time(best->figures.wall.median).text,
            plain->figures.wall.median / best->figures.wall.median);
    rows_free(&modes);
}

static void tell_winners(Document *out, const Sweep *sweep) {
    Rows contests = mode_contests(sweep);
    Rows modes = rows_like(sweep->good, contests.at[0], MODE_KEYS);
    add_gap(out);
    say(out, 0, "The quickest way to launch, and its gain over %s:",
        point_describe(&plainest_mode(modes)->point, sweep->swept & MODE_KEYS).text);
    for (int i = 0; i < contests.count; i++)
        tell_winner(out, sweep, contests.at[i]);
    rows_free(&modes);
    rows_free(&contests);
}

// The first row of a mode at the most streams.
static const Row *example_of(const Sweep *sweep, Launch launch) {
    const Row *example = NULL;
    for (int i = 0; i < sweep->good.count; i++) {
        const Row *row = sweep->good.at[i];
        if (row->point.launch == launch &&
            (!example || row->point.streams > example->point.streams))
            example = row;
    }
    return example;
}

static Description where(const Sweep *sweep, const Row *row) {
    return point_describe(&row->point,
                          (sweep->swept | KEY_BIT(KEY_STREAMS)) & ~KEY_BIT(KEY_LAUNCH));
}

void tell_modes(Document *out, const Sweep *sweep) {
    if (sweep->swept & MODE_KEYS)
        tell_winners(out, sweep);
    const Row *graph = example_of(sweep, LAUNCH_GRAPH);
    if (graph && !isnan(graph->figures.build)) {
        double repay = graph->figures.repay;
        say(out, 0, "Building the graph takes %s at %s, which %s.",
            about_time(graph->figures.build).text, where(sweep, graph).text,
            isnan(repay)
                ? "is never repaid: streams are no slower"
                : label("is repaid after %.0f launch%s", repay, repay == 1 ? "" : "es").text);
    }
    const Row *gated = example_of(sweep, LAUNCH_GATED);
    if (gated)
        say(out, 0, "The gate is a diagnostic, not a speed-up: at %s it hides %s of issuing.",
            where(sweep, gated).text, about_time(gated->figures.submit).text);
}
