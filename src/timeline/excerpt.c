#include "timeline/excerpt.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "plan/blocking.h"

enum { CALLS_AN_OPERATION = 4 };

typedef struct {
    int first, end;
} Range;

// With nothing issued within the bounds, they are passed over.
static Range work_around(const Timeline *timeline, Interval bounds, double focus, int most) {
    const Span *spans = timeline->spans;
    Range all = {timeline_call_count(timeline), timeline->count};
    Range within = all;
    while (within.first < within.end && spans[spans[within.first].call].end <= bounds.from)
        within.first++;
    while (within.first < within.end && spans[spans[within.end - 1].call].start > bounds.to)
        within.end--;
    within = within.first < within.end ? within : all;
    int middle = within.first;
    while (middle < within.end && spans[middle].end < focus)
        middle++;
    int first = MAX(within.first, MIN(middle - most / 2, within.end - most));
    return (Range){first, MIN(within.end, first + most)};
}

static Span *copy_span(Timeline *excerpt, const Timeline *timeline, int index) {
    Span *span = &excerpt->spans[excerpt->count++];
    *span = timeline->spans[index];
    if (span->name != NONE)
        span->name = names_add(&excerpt->names, timeline->names.at[span->name]);
    return span;
}

static int relink(int link, Range work, int shift) {
    return link >= work.first && link < work.end ? link + shift : NONE;
}

Timeline timeline_excerpt(const Timeline *timeline, Interval bounds, double focus, int most) {
    Range work = work_around(timeline, bounds, focus, most);
    Range calls = {timeline->count, 0};
    for (int i = work.first; i < work.end; i++)
        calls = (Range){MIN(calls.first, timeline->spans[i].call),
                        MAX(calls.end, timeline->spans[i].call + 1)};
    if (calls.end < timeline_call_count(timeline) &&
        action_only_waits(timeline->spans[calls.end].action))
        calls.end++;
    int *place =
        NEW(int, MAX(0, calls.end - calls.first)); // at first, 1 for a call that issues work
    for (int i = work.first; i < work.end; i++)
        place[timeline->spans[i].call - calls.first] = 1;
    Timeline excerpt = {.spans = NEW(Span, (CALLS_AN_OPERATION + 2) * most)};
    // A program that polls can make any number of calls.
    for (int i = calls.first, spare = CALLS_AN_OPERATION * most; i < calls.end; i++)
        if (place[i - calls.first] || spare-- > 0) {
            place[i - calls.first] = excerpt.count;
            copy_span(&excerpt, timeline, i)->awaits = NONE;
        }
    for (int i = work.first, shift = excerpt.count - work.first; i < work.end; i++) {
        Span *span = copy_span(&excerpt, timeline, i);
        span->call = place[span->call - calls.first];
        span->after = relink(span->after, work, shift);
        span->awaits = relink(span->awaits, work, shift);
    }
    free(place);
    return excerpt;
}

// In their own order.
static void name_streams_used(const Timeline *excerpt, Names *streams) {
    bool used[MOST_STREAMS + 1] = {false};
    for (const Span *span = excerpt->spans; span < excerpt->spans + excerpt->count; span++)
        if (span_is_drawn(span) && span->stream != NONE)
            used[span->stream] = true;
    for (int stream = 0; stream < COUNT_OF(used); stream++)
        if (used[stream])
            names_add(streams, label("stream %d", stream).text);
}

double excerpt_for_drawing(Timeline *excerpt, Names *streams) {
    name_streams_used(excerpt, streams);
    Names threads = {0};
    double origin = INFINITY;
    Span *end = excerpt->spans + excerpt->count;
    for (const Span *span = excerpt->spans; span < end; span++)
        origin =
            span->place == ON_HOST && span->action != DO_CPU ? fmin(origin, span->start) : origin;
    for (Span *span = excerpt->spans; span < end; span++) {
        span->start = fmax(0, span->start - origin);
        span->end = fmax(0, span->end - origin);
        bool has_lane = span_is_drawn(span) && span->stream != NONE;
        span->stream = has_lane ? names_add(streams, label("stream %d", span->stream).text) : NONE;
        if (span->place == ON_HOST)
            span->thread = names_add(&threads, label("%d", span->thread).text);
    }
    names_free(&threads);
    return origin;
}
