#include "analysis/activity.h"

#include <sys/param.h>

// Adds to each slice the share of it that `part` covers.
static void spread(double *shares, Interval whole, Interval part) {
    double width = interval_length(whole) / SLICES;
    part = interval_within(part, whole);
    if (interval_length(part) <= 0)
        return;
    for (int i = (int)((part.from - whole.from) / width);
         i < SLICES && whole.from + i * width < part.to; i++)
        shares[i] += interval_length(interval_within(
                         part, (Interval){whole.from + i * width, whole.from + (i + 1) * width})) /
                     width;
}

static void add_levels(Activity *activity, const TimelineIndex *indexed, Interval stretch) {
    for (int i = -1; i < indexed->moment_count; i++) {
        Interval between = {i < 0 ? -INFINITY : indexed->moments[i].time,
                            i + 1 < indexed->moment_count ? indexed->moments[i + 1].time
                                                          : INFINITY};
        double time = interval_length(interval_within(between, stretch));
        int running = i < 0 ? 0 : MIN(indexed->moments[i].running, MOST_LEVELS - 1);
        activity->levels[running].time += time;
        activity->level_count = MAX(activity->level_count, time > 0 ? running + 1 : 1);
    }
    for (int i = 0; i < activity->level_count; i++)
        activity->levels[i].kernels = i;
}

Activity activity_of(const TimelineIndex *indexed, Interval stretch) {
    Activity activity = {.slice_count = SLICES};
    double busy[SLICES] = {0};
    double kernels[SLICES] = {0};
    double covered_from = INFINITY;
    for (int at = indexed->work_count - 1; at >= 0; at--) {
        const Span *span = &indexed->timeline->spans[indexed->by_end[at]];
        spread(busy, stretch, (Interval){span->start, fmin(span->end, covered_from)});
        covered_from = fmin(covered_from, span->start);
        if (span_is_kernel(span))
            spread(kernels, stretch, interval_of(span));
    }
    double width = interval_length(stretch) / SLICES;
    for (int i = 0; i < SLICES; i++) {
        activity.slices[i] = (Slice){stretch.from + i * width, 100 * busy[i], kernels[i]};
        activity.busy += busy[i] * width;
    }
    add_levels(&activity, indexed, stretch);
    return activity;
}
