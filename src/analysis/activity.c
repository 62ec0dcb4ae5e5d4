#include "analysis/activity.h"

#include <sys/param.h>

// Adds to each slice the share of it that `part` covers.
static void spread(double *shares, Stretch whole, Stretch part) {
    double width = stretch_length(whole) / SLICES;
    part = stretch_within(part, whole);
    if (stretch_length(part) <= 0)
        return;
    for (int i = (int)((part.from - whole.from) / width);
         i < SLICES && whole.from + i * width < part.to; i++)
        shares[i] += stretch_length(stretch_within(
                         part, (Stretch){whole.from + i * width, whole.from + (i + 1) * width})) /
                     width;
}

static void add_levels(Activity *activity, const Scene *scene, Stretch stretch) {
    for (int i = -1; i < scene->moment_count; i++) {
        Stretch between = {i < 0 ? -INFINITY : scene->moments[i].time,
                           i + 1 < scene->moment_count ? scene->moments[i + 1].time : INFINITY};
        double time = stretch_length(stretch_within(between, stretch));
        int running = i < 0 ? 0 : MIN(scene->moments[i].running, MOST_LEVELS - 1);
        activity->levels[running].time += time;
        activity->level_count = MAX(activity->level_count, time > 0 ? running + 1 : 1);
    }
    for (int i = 0; i < activity->level_count; i++)
        activity->levels[i].kernels = i;
}

Activity activity_of(const Scene *scene, Stretch stretch) {
    Activity activity = {.slice_count = SLICES};
    double busy[SLICES] = {0};
    double kernels[SLICES] = {0};
    double covered_from = INFINITY;
    for (int at = scene->work_count - 1; at >= 0; at--) {
        const Span *span = &scene->timeline->spans[scene->by_end[at]];
        spread(busy, stretch, (Stretch){span->start, fmin(span->end, covered_from)});
        covered_from = fmin(covered_from, span->start);
        if (span_is_kernel(span))
            spread(kernels, stretch, stretch_of(span));
    }
    double width = stretch_length(stretch) / SLICES;
    for (int i = 0; i < SLICES; i++) {
        activity.slices[i] = (Slice){stretch.from + i * width, 100 * busy[i], kernels[i]};
        activity.busy += busy[i] * width;
    }
    add_levels(&activity, scene, stretch);
    return activity;
}
