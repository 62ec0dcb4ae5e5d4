#include "experiment/figures/own_figures.h"

#include <math.h>
#include <stdlib.h>

#include "experiment/readings/reading.h"

static void add_means(const Timeline *timeline, KernelId kernel, double *means) {
    double sums[SIDE_FIGURES] = {0};
    int count = 0;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        if (!span_is_kernel(span) || span->kernel != kernel)
            continue;
        double ready = fmax(0, issue_time(timeline, span)); // a gate's calls come before 0
        if (span->after != NONE)
            ready = fmax(ready, timeline->spans[span->after].end);
        sums[SIDE_ALONE] += span->alone;
        sums[SIDE_WAITED] += fmax(0, span->start - ready);
        sums[SIDE_RAN] += span_duration(span);
        count++;
    }
    for (int i = 0; count > 0 && i < SIDE_FIGURES; i++)
        means[i] = sums[i] / count;
}

static double overlap_of(const Timeline *timeline) {
    int count = 0;
    KernelEdge *edges = kernel_edges(timeline, &count);
    int running[KERNEL_OTHER + 1] = {0};
    double both = 0;
    for (int i = 0; i < count; i++) {
        if (running[KERNEL_OWN] > 0 && running[KERNEL_OTHER] > 0)
            both += edges[i].time - edges[i - 1].time;
        running[timeline->spans[edges[i].span].kernel] += edges[i].change;
    }
    free(edges);
    return both;
}

OwnFigures side_by_side_figures(const Timeline *timeline) {
    OwnFigures figures = no_own_figures();
    for (KernelId kernel = KERNEL_OWN; kernel <= KERNEL_OTHER; kernel++)
        add_means(timeline, kernel, &figures.of[side_figure(kernel, 0)]);
    figures.of[SIDES_OVERLAP] = overlap_of(timeline);
    return figures;
}
