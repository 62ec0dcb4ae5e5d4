#include "experiment/readings/reading.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"

// Within a tick: ends, then each kernel that starts and ends in it, then starts.
static int rank_in_tick(const KernelEdge *edge, const Span *spans) {
    return span_duration(&spans[edge->span]) > 0 ? edge->change : 0;
}

static int compare_edges(const void *left, const void *right, void *spans) {
    const KernelEdge *a = left;
    const KernelEdge *b = right;
    if (a->time != b->time)
        return (a->time > b->time) - (a->time < b->time);
    int by_rank = rank_in_tick(a, spans) - rank_in_tick(b, spans);
    return by_rank ? by_rank : a->span != b->span ? a->span - b->span : b->change - a->change;
}

KernelEdge *kernel_edges(const Timeline *timeline, int *count) {
    KernelEdge *edges = NEW(KernelEdge, 2 * timeline->count);
    *count = 0;
    for (int i = 0; i < timeline->count; i++) {
        const Span *span = &timeline->spans[i];
        if (!span_is_kernel(span))
            continue;
        edges[(*count)++] = (KernelEdge){span->start, i, +1};
        edges[(*count)++] = (KernelEdge){span->end, i, -1};
    }
    qsort_r(edges, (size_t)*count, sizeof *edges, compare_edges, timeline->spans);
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

WorkerSpan worker_span(const Timeline *timeline, int worker) {
    WorkerSpan part = {INFINITY, NONE};
    const Span *spans = timeline->spans;
    for (int i = 0; worker != NONE && i < timeline->count; i++) {
        if (!span_is_work(&spans[i]) || spans[i].worker != worker)
            continue;
        part.asked =
            fmin(part.asked, fmax(0, spans[spans[i].call].start)); // a gate's calls come before 0
        part.last = part.last == NONE || spans[i].end > spans[part.last].end ? i : part.last;
    }
    return part;
}

Reading timeline_reading(const Timeline *timeline, int watched) {
    Reading reading = {timeline_wall(timeline), submit_time(timeline), .probe = NAN};
    int count = 0;
    KernelEdge *edges = kernel_edges(timeline, &count);
    int running = 0;
    for (int i = 0; i < count; i++) {
        running += edges[i].change;
        reading.peak = MAX(reading.peak, running);
    }
    reading.span = count > 0 ? edges[count - 1].time - edges[0].time : NAN;
    free(edges);
    WorkerSpan part = worker_span(timeline, watched);
    reading.latency = part.last == NONE ? NAN : timeline->spans[part.last].end - part.asked;
    return reading;
}

double longest_chain_time(const Timeline *timeline, int worker) {
    double *by_worker = NEW(double, 2 * MOST_STREAMS);
    double *by_span = NEW(double, timeline->count);
    double longest = 0;
    for (int i = 0; i < timeline->count; i++) {
        const Span *span = &timeline->spans[i];
        if (span->place != ON_DEVICE || span->worker == NONE)
            continue;
        double *chain = &by_worker[2 * span->worker + (span->stream_kind == STREAM_NONBLOCKING)];
        if (span->awaits != NONE)
            *chain = fmax(*chain, by_span[span->awaits]);
        if (span_is_work(span) && !isnan(span->alone)) {
            double needs = span_least_time(span);
            *chain += needs - (span->lead > 0 ? fmin(fmin(span->lead, needs), *chain) : 0);
            longest = worker == NONE || span->worker == worker ? fmax(longest, *chain) : longest;
        }
        by_span[i] = *chain;
    }
    free(by_worker);
    free(by_span);
    return longest;
}
