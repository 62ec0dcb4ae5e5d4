#include "analysis/overlap.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"

static int compare_edges(const void *left, const void *right) {
    const Edge *a = left;
    const Edge *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : a->change - b->change;
}

Edge *kernel_edges(const Timeline *timeline, int *count) {
    Edge *edges = NEW(Edge, 2 * timeline->count);
    *count = 0;
    for (int i = 0; i < timeline->count; i++) {
        const Span *span = &timeline->spans[i];
        if (!span_is_kernel(span))
            continue;
        edges[(*count)++] = (Edge){span->start, i, +1};
        // A kernel shorter than the timer's step still ran.
        edges[(*count)++] = (Edge){fmax(span->end, nextafter(span->start, INFINITY)), i, -1};
    }
    qsort(edges, (size_t)*count, sizeof *edges, compare_edges);
    return edges;
}

static double submit_time(const Timeline *timeline) {
    double first = INFINITY;
    double last = -INFINITY;
    for (int i = 0; i < timeline->count && timeline->spans[i].place == ON_HOST; i++) {
        const Span *call = &timeline->spans[i];
        if (call->action == DO_FINISH || call->action == DO_RELEASE)
            continue;
        first = fmin(first, call->start);
        last = fmax(last, call->end);
    }
    return fmax(0, last - first);
}

Reading timeline_reading(const Timeline *timeline) {
    Reading reading = {.wall = timeline_wall(timeline), .submit = submit_time(timeline)};
    int count = 0;
    Edge *edges = kernel_edges(timeline, &count);
    int running = 0;
    for (int i = 0; i < count; i++) {
        running += edges[i].change;
        reading.peak = MAX(reading.peak, running);
    }
    reading.span = count > 0 ? edges[count - 1].time - edges[0].time : NAN;
    free(edges);
    return reading;
}

double longest_worker_time(const Timeline *timeline) {
    double *by_worker = NEW(double, MOST_STREAMS);
    double longest = 0;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        if (!span_is_work(span) || span->worker == NONE || isnan(span->alone))
            continue;
        by_worker[span->worker] += span->alone;
        longest = fmax(longest, by_worker[span->worker]);
    }
    free(by_worker);
    return longest;
}
