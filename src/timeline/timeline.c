#include "timeline/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

Span blank_span(Place place, Action action) {
    return (Span){
        .alone = NAN,
        .block_time = NAN,
        .block_alone = NAN,
        .place = place,
        .action = action,
        .thread = NONE,
        .stream = NONE,
        .worker = NONE,
        .call = NONE,
        .after = NONE,
        .awaits = NONE,
        .kernel = (KernelId)NONE,
        .grid = NONE,
        .footprint = {NONE, NONE, NONE},
        .blocks_per_sm = NONE,
        .host_memory = (HostMemory)NONE,
    };
}

void timeline_free(Timeline *timeline) {
    free(timeline->spans);
    *timeline = (Timeline){0};
}

bool span_is_pageable_copy(const Span *span) {
    return action_is_copy(span->action) && span->host_memory == HOST_PAGEABLE;
}

bool span_is_drawn(const Span *span) {
    return span_is_work(span) || span->action == DO_RESULT || span->action == DO_GATE;
}

double timeline_wall(const Timeline *timeline) {
    double wall = 0;
    for (int i = 0; i < timeline->count && timeline->spans[i].place == ON_HOST; i++)
        wall = fmax(wall, timeline->spans[i].end);
    return wall;
}

int timeline_stream_count(const Timeline *timeline) {
    int highest = NONE;
    for (int i = 0; i < timeline->count; i++)
        highest = MAX(highest, timeline->spans[i].stream);
    return highest + 1;
}

int timeline_thread_count(const Timeline *timeline) {
    int highest = NONE;
    for (int i = 0; i < timeline->count; i++)
        highest = MAX(highest, timeline->spans[i].thread);
    return highest + 1;
}

Label stream_label(int stream, int stream_count) {
    if (stream == NONE)
        return label("default");
    return stream == stream_count - 1 ? label("join") : label("stream %d", stream);
}

int barrier_holder(const Barrier *barrier, const Span *span) {
    if (span->stream_kind == STREAM_DEFAULT)
        return barrier->latest_blocking;
    return span->stream_kind == STREAM_BLOCKING ? barrier->last_default : NONE;
}

void barrier_note(Barrier *barrier, const Timeline *timeline, int index) {
    const Span *span = &timeline->spans[index];
    int latest = barrier->latest_blocking;
    if (span->stream_kind == STREAM_DEFAULT)
        barrier->last_default = index;
    else if (span->stream_kind == STREAM_BLOCKING &&
             (latest == NONE || span->end > timeline->spans[latest].end))
        barrier->latest_blocking = index;
}
