// "Do kernels on many streams run at once?" What a fanout sweep comes to, in plain words.
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiment/config/steps.h"
#include "report/kinds/shared.h"
#include "report/modes.h"
#include "report/prose.h"

#define STREAMS_AND_LENGTH (KEY_BIT(KEY_STREAMS) | KEY_BIT(KEY_LENGTH))

typedef struct {
    char text[4096];
} Paragraph;

// How far the serial time exceeds what the target needs. Both times are close to straight lines in
// the length, so this is too, which speed-up itself is not.
static double margin(const Row *row, double fraction) {
    return row->figures.serial - fraction * ideal_speedup(row) * row->figures.wall.median;
}

double length_to_reach(Rows by_length, double fraction) {
    for (int i = 0; i < by_length.count; i++) {
        double above = margin(by_length.at[i], fraction);
        if (!(above >= 0))
            continue;
        if (i == 0)
            return 0;
        double below = margin(by_length.at[i - 1], fraction);
        double shorter = ns_to_us(by_length.at[i - 1]->point.work.length);
        double longer = ns_to_us(by_length.at[i]->point.work.length);
        return isnan(below) ? longer : shorter + (longer - shorter) * below / (below - above);
    }
    return NAN;
}

StreamCost stream_cost(Rows by_streams) {
    double *counts = NEW(double, 3 * by_streams.count);
    double *walls = counts + by_streams.count;
    double *submits = walls + by_streams.count;
    for (int i = 0; i < by_streams.count; i++) {
        counts[i] = (double)by_streams.at[i]->point.streams;
        walls[i] = by_streams.at[i]->figures.wall.median;
        submits[i] = by_streams.at[i]->figures.submit;
    }
    StreamCost cost = {fmax(0, robust_slope(counts, walls, by_streams.count)),
                       fmax(0, robust_slope(counts, submits, by_streams.count))};
    free(counts);
    return cost;
}

Description stream_cost_text(StreamCost cost) {
    Description sentence;
    SET_TEXT(sentence.text,
             "Each extra stream adds %s to the wall time and takes the host %s to issue",
             about_time(cost.wall).text, about_time(cost.submit).text);
    return sentence;
}

static void tell_stream_cost(Paragraph *paragraph, Rows by_streams) {
    if (by_streams.count < 2)
        return;
    const Row *first = by_streams.at[0];
    bool has_length = !(unused_keys(&first->point) & KEY_BIT(KEY_LENGTH));
    APPEND(paragraph->text, "%s%s. ", stream_cost_text(stream_cost(by_streams)).text,
           has_length ? label(" (at length %s)", length_of(first).text).text : "");
}

static void tell_peaks(Paragraph *paragraph, Rows by_length) {
    const Row *longest = by_length.at[by_length.count - 1];
    int most = longest->figures.peak;
    if (most == 0)
        return;
    int plateau = by_length.count - 1;
    while (plateau > 0 && by_length.at[plateau - 1]->figures.peak == most)
        plateau--;
    long streams = (long)longest->point.streams;
    APPEND(paragraph->text, "With %ld stream%s, %d kernel%s %s at once", streams, plural(streams),
           most, plural(most), longest->source == SOURCE_PREDICTED ? "would run" : "ran");
    if (plateau == 0) {
        APPEND(paragraph->text, "%s. ", by_length.count > 1 ? " at every length" : "");
        return;
    }
    const Row *shortest = by_length.at[plateau > 1 && by_length.at[0]->point.work.length == 0];
    APPEND(paragraph->text, " from length %s up, and %d at %s. ",
           length_of(by_length.at[plateau]).text, shortest->figures.peak, length_of(shortest).text);
}

// Where longer kernels cannot meet another limit, the overhead stays as it is, so a length beyond
// the sweep can be worked out.
static double length_beyond(const Row *row, const Device *device, double fraction) {
    const Point *point = &row->point;
    bool all_fit = point->streams <= device->resident_kernels &&
                   point->streams * point->work.grid <= device->sms;
    bool only_launches = row->verdict.limit == LIMIT_LAUNCH || row->verdict.limit == LIMIT_NONE;
    if (!all_fit || !only_launches || strcmp(point->steps, actions[DO_KERNEL].name) != 0)
        return NAN;
    return ns_to_us(point->work.length) -
           margin(row, fraction) / (ideal_speedup(row) * (1 - fraction));
}

static void tell_length_needed(Paragraph *paragraph, Rows by_length, const Device *device,
                               double fraction, const char *name) {
    const Row *longest = by_length.at[by_length.count - 1];
    double length = length_to_reach(by_length, fraction);
    double beyond = length_beyond(longest, device, fraction);
    if (length == 0)
        APPEND(paragraph->text, "%s is already reached at length %s", name,
               length_of(by_length.at[0]).text);
    else if (length > 0)
        APPEND(paragraph->text, "%s needs kernels of about %s", name, about_time(length).text);
    else if (beyond > 0)
        APPEND(paragraph->text, "%s needs kernels of about %s (predicted)", name,
               about_time(beyond).text);
    else
        APPEND(paragraph->text, "%s is not reached by length %s", name, length_of(longest).text);
}

static void tell_lengths_needed(Paragraph *paragraph, Rows by_length, const Device *device) {
    const Row *longest = by_length.at[by_length.count - 1];
    bool launch_is_the_limit = longest->verdict.limit == LIMIT_LAUNCH;
    if ((unused_keys(&longest->point) & KEY_BIT(KEY_LENGTH)) || isnan(longest->speedup) ||
        ideal_speedup(longest) < 1.5 ||
        (by_length.count == 1 && !launch_is_the_limit && longest->verdict.limit != LIMIT_NONE))
        return;
    if (length_to_reach(by_length, 0.9) == 0) {
        APPEND(paragraph->text, "The speed-up is over 90%% of the ideal %.0fx%s.",
               ideal_speedup(longest), by_length.count > 1 ? " even at the shortest length" : "");
        return;
    }
    tell_length_needed(paragraph, by_length, device, 0.5,
                       label("Half of the ideal %.0fx speed-up", ideal_speedup(longest)).text);
    tell_length_needed(paragraph, by_length, device, 0.9, ", and 90% of it");
    APPEND(paragraph->text, ".");
}

// Where other keys are swept too, this speaks of their first values.
static void tell_scaling(Document *out, const Sweep *sweep) {
    Paragraph paragraph = {""};
    Rows by_length = narrow_conclusion(out, sweep, sweep->good.at[0], STREAMS_AND_LENGTH);
    rows_keep_largest(&by_length, KEY_STREAMS);
    rows_sort_by(&by_length, KEY_LENGTH);
    Rows by_streams = rows_like(sweep->good, by_length.at[0], KEY_BIT(KEY_STREAMS));
    rows_sort_by(&by_streams, KEY_STREAMS);
    tell_stream_cost(&paragraph, by_streams);
    tell_peaks(&paragraph, by_length);
    tell_lengths_needed(&paragraph, by_length, &sweep->results->meta.device);
    if (*paragraph.text)
        say(out, 0, "%s", paragraph.text);
    rows_free(&by_length);
    rows_free(&by_streams);
}

static void conclude(Document *out, const Sweep *sweep) {
    if (!conclude_controls(out, sweep)) {
        tell_scaling(out, sweep);
        tell_modes(out, sweep);
    }
    tell_findings(out, sweep);
}

static const Column event_column = {"events", "what timing events around the work report",
                                    ROW_FIGURE(figures.event)};

const KindReport fanout_kind = {
    .columns = COLUMNS(&wall_column, &interval_column, &predicted_column, &latency_column,
                       &event_column, &submit_column, &peak_column, &speedup_column, &limit_column),
    .conclude = conclude,
    .graphs = GRAPHS(&latency_graph, &chain_graph, &panels_graph, &time_graph, &speedup_graph,
                     &split_graph, &timeline_graph, &modes_graph),
};
