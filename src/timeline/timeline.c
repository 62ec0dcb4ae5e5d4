#include "timeline/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/printable.h"

enum { LONGEST_SPAN_NAME = 200 };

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
        .name = NONE,
        .kernel = (KernelId)NONE,
        .grid = NONE,
        .footprint = {NONE, NONE, NONE},
        .blocks_per_sm = NONE,
        .host_memory = (HostMemory)NONE,
    };
}

void timeline_free(Timeline *timeline) {
    free(timeline->spans);
    names_free(&timeline->names);
    *timeline = (Timeline){0};
}

int span_name_add(Names *names, const char *name) {
    char kept[LONGEST_SPAN_NAME + 1];
    if (strlen(name) > LONGEST_SPAN_NAME)
        SET_TEXT(kept, "%.*s...%08x",
                 (int)whole_letters(name, LONGEST_SPAN_NAME - strlen("...12345678")), name,
                 name_hash(name));
    else
        SET_TEXT(kept, "%s", name);
    return names_add(names, make_printable(kept));
}

const char *span_name(const Timeline *timeline, const Span *span) {
    if (span->name != NONE)
        return timeline->names.at[span->name];
    if (span->place == ON_HOST)
        return action_call(span->action);
    return span->action == DO_KERNEL ? kernel_names[span->kernel] : action_names[span->action];
}

double issue_time(const Timeline *timeline, const Span *work) {
    const Span *call = &timeline->spans[work->call];
    return span_is_pageable_copy(work) ? call->start : fmin(call->end, work->start);
}

bool span_is_pageable_copy(const Span *span) {
    return action_is_copy(span->action) && span->host_memory == HOST_PAGEABLE;
}

bool span_is_drawn(const Span *span) {
    return span_is_work(span) || span->action == DO_RESULT || span->action == DO_GATE;
}

int timeline_call_count(const Timeline *timeline) {
    int count = 0;
    while (count < timeline->count && timeline->spans[count].place == ON_HOST)
        count++;
    return count;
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

int timeline_join_stream(const Timeline *timeline) {
    for (int i = 0; i < timeline->count; i++)
        if (timeline->spans[i].action == DO_FINISH)
            return timeline->spans[i].stream;
    return MOST_STREAMS + 1;
}

Label stream_label(int stream, int join_stream) {
    if (stream == NONE)
        return label("default");
    return stream == join_stream ? label("join") : label("stream %d", stream);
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

static double end_of(const Timeline *timeline, int index) {
    return index == NONE ? -INFINITY : timeline->spans[index].end;
}

double earlier_work_end(const Timeline *timeline, const Span *span, int holder) {
    double own = fmax(end_of(timeline, span->after), end_of(timeline, span->awaits));
    return fmax(own, end_of(timeline, holder));
}
