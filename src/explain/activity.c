#include "explain/activity.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "explain/work_edges.h"

// Throughout `part`, so many kernels ran.
static void add_part(Activity *activity, Interval window, Interval part, int kernels, bool busy) {
    if (interval_length(part) <= 0)
        return;
    int level = MIN(kernels, MOST_LEVELS - 1);
    activity->levels[level].time += interval_length(part);
    activity->level_count = MAX(activity->level_count, level + 1);
    activity->busy += busy * interval_length(part);
    double width = interval_length(window) / SLICES;
    for (int i = (int)((part.from - window.from) / width);
         i < SLICES && activity->slices[i].start < part.to; i++) {
        Slice *slice = &activity->slices[i];
        double share =
            interval_length(interval_within(part, (Interval){slice->start, slice->start + width})) /
            width;
        slice->busy += 100 * busy * share;
        slice->kernels += kernels * share;
    }
}

Activity activity_of(const Trace *trace, int device, Interval window) {
    Activity activity = {.level_count = 1, .slice_count = SLICES};
    for (int i = 0; i < SLICES; i++)
        activity.slices[i].start = window.from + i * interval_length(window) / SLICES;
    for (int i = 0; i < MOST_LEVELS; i++)
        activity.levels[i].kernels = i;
    int count = 0;
    WorkEdge *edges = work_edges(trace, device, &count);
    int kernels = 0;
    int running = 0;
    double since = window.from;
    for (const WorkEdge *edge = edges; edge < edges + count; since = edge++->time) {
        bool is_kernel = trace->plan.ops[edge->op].action == DO_KERNEL;
        add_part(&activity, window, (Interval){since, edge->time}, kernels, running > 0);
        running += edge->starts ? 1 : -1;
        kernels += is_kernel * (edge->starts ? 1 : -1);
        activity.kernel_count += is_kernel && edge->starts;
    }
    add_part(&activity, window, (Interval){since, window.to}, 0, false);
    free(edges);
    return activity;
}
