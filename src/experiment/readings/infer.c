// Work starts when it is issued, its stream is ready and its engine is free. It lasts as long
// as it does alone, but ends before anything that was seen to follow it.
#include "experiment/readings/infer.h"

#include <math.h>

#include "base/alloc.h"
#include "experiment/readings/barriers.h"
#include "plan/interval.h"

#define BULK_COPY_US 20.0
#define SLOWEST_DUPLEX 2.0 // when the two directions share the link, each gets half of it at worst
enum { FIT_STEPS = 12 };

typedef struct {
    Timeline *timeline;
    const Device *device;
    Barriers barriers;
    double *seen_by; // by span: when it is known to have ended
    double wall;
    bool duplex;
} Inference;

static bool is_inferred(const Span *span) {
    return span->place == ON_DEVICE && span->action != DO_KERNEL &&
           span->action != DO_HOST_FUNCTION;
}

// A copy or a memset that is long enough to hold others up.
static bool is_bulk(const Span *span) {
    return span_is_work(span) && is_inferred(span) && span->alone >= BULK_COPY_US;
}

static void must_end_by(Inference *inference, int index, double time) {
    if (index != NONE)
        inference->seen_by[index] = fmin(inference->seen_by[index], time);
}

static void find_deadlines(Inference *inference) {
    const Span *spans = inference->timeline->spans;
    int count = inference->timeline->count;
    for (int i = 0; i < count; i++)
        inference->seen_by[i] = inference->wall;
    for (int i = 0; i < count && spans[i].place == ON_HOST; i++)
        must_end_by(inference, spans[i].awaits, spans[i].end);
    for (int i = count - 1; i >= 0 && spans[i].place == ON_DEVICE; i--) {
        double begun_by = is_inferred(&spans[i]) ? inference->seen_by[i] : spans[i].start;
        must_end_by(inference, spans[i].after, begun_by);
        must_end_by(inference, spans[i].awaits, begun_by);
    }
}

// Whether bulk copies can cross: they go both ways, and on more than one stream.
static bool is_duplex(const Timeline *timeline) {
    const Span *first = NULL;
    bool both_ways = false;
    bool several_streams = false;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        if (!is_bulk(span) || span->action == DO_MEMSET || span_is_pageable_copy(span))
            continue;
        first = first ? first : span;
        both_ways |= span->action != first->action;
        several_streams |= span->stream != first->stream;
    }
    return both_ways && several_streams;
}

static double end_of(const Timeline *timeline, int index) {
    return index == NONE ? -INFINITY : timeline->spans[index].end;
}

static double ready_time(const Inference *inference, int index) {
    const Timeline *timeline = inference->timeline;
    const Span *span = &timeline->spans[index];
    const Span *call = &timeline->spans[span->call];
    // A pageable copy moves its bytes, and a graph begins, while the call is still running.
    bool during_call = span_is_pageable_copy(span) || call->action == DO_GRAPH;
    double ready = fmax(end_of(timeline, span->after), end_of(timeline, span->awaits));
    ready = fmax(ready, end_of(timeline, barrier_holder(&inference->barriers, timeline, index)));
    return fmax(ready, during_call ? call->start : call->end);
}

static double expected_end(const Inference *inference, int index, double stretch) {
    const Span *span = &inference->timeline->spans[index];
    if (span->action == DO_GATE)
        return 0; // timing starts at its release
    if (span->action == DO_RESULT)
        return inference->wall;
    if (!action_is_work(span->action))
        return span->start;
    if (!is_bulk(span) || span->action == DO_MEMSET)
        return span->start + span->alone;
    bool end_was_seen = inference->duplex && inference->seen_by[index] < inference->wall;
    return span->start + span->alone * (end_was_seen ? SLOWEST_DUPLEX : stretch);
}

// Returns whether a copy fitted before its deadline uncut. `engines_free` is by engine.
static bool place_span(Inference *inference, int index, double ready, double *engines_free,
                       double stretch) {
    Span *span = &inference->timeline->spans[index];
    double deadline = inference->seen_by[index];
    int engine = span_is_work(span) ? engine_of(inference->device, span->action) : NONE;
    double engine_free = engine == NONE ? -INFINITY : engines_free[engine];
    span->start = fmin(
        deadline, engine == NONE ? ready : fmax(ready, fmin(engine_free, deadline - span->alone)));
    double end = fmax(span->start, expected_end(inference, index, stretch));
    span->end = fmin(end, deadline);
    span->inferred = 1;
    bool fits = (end <= deadline || !is_bulk(span)) && engine_free <= deadline - span->alone;
    if (engine != NONE && is_bulk(span))
        engines_free[engine] = fmax(engine_free, span->end);
    return fits || !action_is_copy(span->action) ||
           (inference->duplex && deadline < inference->wall);
}

static bool place_spans(Inference *inference, double stretch) {
    Timeline *timeline = inference->timeline;
    double engines_free[ENGINE_COUNT] = {-INFINITY, -INFINITY, -INFINITY};
    bool fits = true;
    for (int i = 0; i < timeline->count; i++)
        if (is_inferred(&timeline->spans[i]))
            fits &= place_span(inference, i, ready_time(inference, i), engines_free, stretch);
    return fits;
}

static double largest_fitting(Inference *inference, double fitting, double too_slow) {
    for (int step = 0; step < FIT_STEPS; step++) {
        double middle = (fitting + too_slow) / 2;
        if (place_spans(inference, middle))
            fitting = middle;
        else
            too_slow = middle;
    }
    return fitting;
}

// How long at least one kernel, copy or stretch of CPU work is going on.
static double busy_time(Inference *inference, double stretch) {
    const Timeline *timeline = inference->timeline;
    place_spans(inference, stretch);
    Interval *list = NEW(Interval, timeline->count);
    int count = 0;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++)
        if (span_is_work(span) || span->action == DO_CPU)
            list[count++] = interval_of(span);
    count = intervals_merge(list, count, 0);
    double busy = intervals_within(list, count, ALL_TIME);
    free(list);
    return busy;
}

// Copies that cross slow each other down, by a factor that the wall time reveals. Other copies are
// taken to be slow only where that just closes a gap in which nothing else goes on.
static double fit_stretch(Inference *inference) {
    if (!place_spans(inference, 1))
        return place_spans(inference, FASTEST_LINK) ? largest_fitting(inference, FASTEST_LINK, 1)
                                                    : 1;
    if (inference->duplex)
        return largest_fitting(inference, 1, SLOWEST_DUPLEX);
    if (place_spans(inference, SLOWEST_LINK))
        return 1;
    double stretch = largest_fitting(inference, 1, SLOWEST_LINK);
    return busy_time(inference, stretch) - busy_time(inference, 1) > BULK_COPY_US ? stretch : 1;
}

void timeline_infer(Timeline *timeline, const Device *device) {
    Inference inference = {
        .timeline = timeline,
        .device = device,
        .barriers = barriers_of(timeline),
        .seen_by = NEW(double, timeline->count),
        .wall = timeline_wall(timeline),
        .duplex = device->copy_engines > 1 && is_duplex(timeline),
    };
    find_deadlines(&inference);
    place_spans(&inference, fit_stretch(&inference));
    free(inference.seen_by);
    barriers_free(&inference.barriers);
}
