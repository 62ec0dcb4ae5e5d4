#include "recording/from_timeline.h"

#include <math.h>

#include "base/units.h"

#define ZERO_NS SECOND // a record's times are above 0
#define LATEST_US 1e12

static int64_t ns_of(double us) {
    return ZERO_NS + llround(1e3 * fmin(fmax(us, 0), LATEST_US));
}

static int record_kind_of(Action action) {
    for (int kind = 0; kind < RECORD_KINDS; kind++)
        if (action_of_record(&(Record){.kind = (uint8_t)kind}) == (int)action)
            return kind;
    return NONE;
}

static Record record_of(Recording *recording, const Timeline *timeline, const Span *span) {
    return (Record){ns_of(span->start), ns_of(span->end),
                    .name = (uint32_t)names_add(&recording->names, span_name(timeline, span))};
}

static void add_work(Recording *recording, const Timeline *timeline, int index) {
    const Span *span = &timeline->spans[index];
    int kind = record_kind_of(span->action);
    if (kind == NONE || (kind == RECORD_WAIT && span->awaits == NONE))
        return;
    Record work = record_of(recording, timeline, span);
    work.kind = (uint8_t)kind;
    work.correlation = (uint32_t)span->call;
    work.owner = (uint32_t)(span->stream + 1);
    work.amount = kind == RECORD_KERNEL ? span->grid : span->bytes;
    work.block = (uint16_t)span->footprint.block;
    work.shared = (uint32_t)fmax(0, span->footprint.shared);
    work.registers = (uint16_t)fmax(0, span->footprint.registers);
    work.variety = span_is_pageable_copy(span);
    if (!record_is_work(&work))
        work.start = work.end = 0;
    if (!record_is_work(&work) || timeline->spans[span->call].action == DO_GRAPH)
        work.id = (uint32_t)(kind == RECORD_WAIT ? span->awaits : index);
    recording_add(recording, work);
    if (span->after == NONE)
        recording_add(recording, (Record){.owner = work.owner,
                                          .kind = RECORD_STREAM,
                                          .variety = (uint8_t)span->stream_kind});
}

Recording recording_of_timeline(const Timeline *timeline) {
    Recording recording = {.zero = ZERO_NS, .processes = 1};
    for (int i = 0; i < timeline->count; i++) {
        const Span *span = &timeline->spans[i];
        if (span->place == ON_DEVICE) {
            add_work(&recording, timeline, i);
        } else if (span->action != DO_CPU) {
            Record call = record_of(&recording, timeline, span);
            call.correlation = (uint32_t)i;
            call.owner = (uint32_t)span->thread;
            recording_add(&recording, call);
        }
    }
    return recording;
}
