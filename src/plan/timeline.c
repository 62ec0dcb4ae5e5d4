#include "plan/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/printable.h"

enum { LONGEST_SPAN_NAME = 200 };

Span blank_span(SpanPlace place, Action action) {
    return (Span){
        .alone = NAN,
        .ideal = NAN,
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
        .sms = NONE,
        .lead = NAN,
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
                 (uint32_t)key_of_bytes(name, strlen(name)));
    else
        SET_TEXT(kept, "%s", name);
    return names_add(names, make_printable(kept));
}

const char *span_name(const Timeline *timeline, const Span *span) {
    if (span->name != NONE)
        return timeline->names.at[span->name];
    if (span->place == ON_HOST)
        return actions[span->action].call;
    return span->action == DO_KERNEL ? kernel_names[span->kernel] : actions[span->action].name;
}

double issue_time(const Timeline *timeline, const Span *work) {
    const Span *call = &timeline->spans[work->call];
    return span_is_pageable_copy(work) ? call->start : fmin(call->end, work->start);
}

bool span_is_pageable_copy(const Span *span) {
    return action_is_copy(span->action) && span->host_memory == HOST_PAGEABLE;
}

bool span_is_drawn(const Span *span) {
    return action_is_queued(span->action) && !actions[span->action].marker &&
           span->action != DO_EVENT;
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

int awaited_work(const Timeline *timeline, int wait, int join_stream) {
    const Span *span = &timeline->spans[wait];
    if (span->place != ON_DEVICE || span->action != DO_WAIT || span->stream == join_stream)
        return NONE;
    int work = span->awaits;
    for (int steps = 0; work != NONE && !span_is_work(&timeline->spans[work]); steps++)
        work = steps < MOST_STEPS && timeline->spans[work].place == ON_DEVICE
                   ? timeline->spans[work].after
                   : NONE;
    return work != NONE && timeline->spans[work].stream != span->stream ? work : NONE;
}
