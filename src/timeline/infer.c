// Work starts when it is issued, its stream is ready and its copy engine is free. It lasts as long
// as it does alone, but ends before anything that was seen to follow it.
#include "timeline/infer.h"

#include <math.h>

#include "base/alloc.h"

#define BULK_COPY_US 20.0
#define SLOWEST_DUPLEX 2.0 // when the two directions share the link, each gets half of it at worst
enum { FIT_STEPS = 12 };

typedef struct {
    Timeline *timeline;
    double *seen_by; // by span: when it is known to have ended
    double wall;
    bool duplex;
} Inference;

static bool is_inferred(const Span *span) {
    return span->place == ON_DEVICE && span->action != DO_KERNEL;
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
        if (!span_is_work(span) || !action_is_copy(span->action) || span->alone < BULK_COPY_US ||
            span_is_pageable_copy(span))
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

static double ready_time(const Timeline *timeline, const Span *span, const Barrier *barrier) {
    const Span *call = &timeline->spans[span->call];
    // A pageable copy moves its bytes, and a graph begins, while the call is still running.
    bool during_call = span_is_pageable_copy(span) || call->action == DO_GRAPH;
    double ready = fmax(end_of(timeline, span->after), end_of(timeline, span->awaits));
    ready = fmax(ready, end_of(timeline, barrier_holder(barrier, span)));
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
    if (!inference->duplex || !action_is_copy(span->action) || span->alone < BULK_COPY_US)
        return span->start + span->alone;
    bool end_was_seen = inference->seen_by[index] < inference->wall;
    return span->start + span->alone * (end_was_seen ? SLOWEST_DUPLEX : stretch);
}

// Times every inferred span. Returns whether the copies fitted into the wall time uncut.
static bool place_spans(Inference *inference, double stretch) {
    Timeline *timeline = inference->timeline;
    double engine_free[2] = {-INFINITY, -INFINITY};
    Barrier barrier = NO_BARRIER;
    bool fits = true;
    for (int i = 0; i < timeline->count; i++) {
        Span *span = &timeline->spans[i];
        if (is_inferred(span)) {
            double deadline = inference->seen_by[i];
            bool bulk = action_is_copy(span->action) && span->alone >= BULK_COPY_US;
            double *engine = &engine_free[span->action == DO_D2H];
            span->start = ready_time(timeline, span, &barrier);
            if (action_is_copy(span->action))
                span->start = fmax(span->start, fmin(*engine, deadline - span->alone));
            span->start = fmin(span->start, deadline);
            double end = fmax(span->start, expected_end(inference, i, stretch));
            span->end = fmin(end, deadline);
            span->inferred = 1;
            fits &= !bulk || deadline < inference->wall || end <= deadline;
            if (bulk)
                *engine = fmax(*engine, span->end);
        }
        if (span->place == ON_DEVICE)
            barrier_note(&barrier, timeline, i);
    }
    return fits;
}

// Copies that cross slow each other down by a factor that the wall time reveals.
static double fit_stretch(Inference *inference) {
    double fitting = 1;
    double too_slow = SLOWEST_DUPLEX;
    for (int step = 0; inference->duplex && step < FIT_STEPS; step++) {
        double middle = (fitting + too_slow) / 2;
        *(place_spans(inference, middle) ? &fitting : &too_slow) = middle;
    }
    return fitting;
}

void timeline_infer(Timeline *timeline) {
    Inference inference = {
        .timeline = timeline,
        .seen_by = NEW(double, timeline->count),
        .wall = timeline_wall(timeline),
        .duplex = is_duplex(timeline),
    };
    find_deadlines(&inference);
    place_spans(&inference, fit_stretch(&inference));
    free(inference.seen_by);
}
