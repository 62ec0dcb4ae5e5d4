#include "experiment/verdict/evidence.h"

#include <math.h>
#include <string.h>

#include "experiment/verdict/room.h"

PRINTF_LIKE(1) static Clause say(const char *format, ...) {
    Clause clause;
    va_list arguments;
    va_start(arguments, format);
    format_into(clause.text, sizeof clause.text, format, arguments);
    va_end(arguments);
    return clause;
}

static Label stream_name(const Span *span) {
    return span->stream_kind == STREAM_DEFAULT ? label("the default stream")
                                               : label("stream %d", span->stream);
}

static Label work_name(const Span *span) {
    if (action_is_copy(span->action))
        return label("%s %s", about_size(span->bytes).text,
                     span->action == DO_H2D ? "upload" : "download");
    return label("%s", span->action == DO_EVENT           ? "timing event"
                       : span->action == DO_HOST_FUNCTION ? "host function"
                                                          : actions[span->action].name);
}

static Clause tell_launch(const CriticalPath *path) {
    double dispatch = path->causes[LIMIT_LAUNCH].time - path->parts[PART_JOIN];
    double issue = path->parts[PART_ISSUE] - path->causes[LIMIT_HOST_WORK].time -
                   path->causes[LIMIT_LAZY_LOAD].time;
    issue = fmax(0, fmin(issue, dispatch));
    return say("the device waits %s for the host's calls, %s for dispatch and %s for the join",
               about_time(issue).text, about_time(fmax(0, dispatch - issue)).text,
               about_time(path->parts[PART_JOIN]).text);
}

Clause blocked_call_evidence(const TimelineIndex *indexed, const Blame *blame) {
    const Span *call = span_at(indexed, blame->witness);
    const Span *work = span_at(indexed, blame->holder);
    if (span_is_waiting_code(call))
        return say("your function in %s waits for the GPU, and held the host for %s",
                   stream_name(call).text, about_time(blame->held).text);
    Clause clause = say("%s", span_name(indexed->timeline, call));
    if (span_is_pageable_copy(call))
        APPEND(clause.text, " of %s %s pageable memory", about_size(call->bytes).text,
               call->action == DO_H2D ? "from" : "to");
    APPEND(clause.text, " held the host for %s", about_time(blame->held).text);
    if (work->call == blame->witness)
        APPEND(clause.text, ", until its own %s had run",
               action_is_copy(work->action) ? "copy" : actions[work->action].name);
    else if (action_is_queued(call->action))
        APPEND(clause.text, ", until the full launch queue had room");
    else
        APPEND(clause.text, ", until the work in %s ended", stream_name(work).text);
    if (work->call == blame->witness && span_is_kernel(work))
        APPEND(clause.text, ", as CUDA_LAUNCH_BLOCKING=1 makes it");
    if (work->call == blame->witness && span_is_pageable_copy(work) && !isnan(work->ideal))
        APPEND(clause.text, "; with pinned memory the link needs %s for it",
               about_time(work->ideal).text);
    return clause;
}

// The kernel whose blocks filled the SMs.
static const Span *crowding_kernel(const TimelineIndex *indexed, const Blame *blame) {
    return span_at(indexed, blame->holder != NONE ? blame->holder : blame->witness);
}

// A kernel of another shape can lack what the running ones would not.
static Shortage shortage_of_another_shape(const TimelineIndex *indexed, const Blame *blame) {
    const Span *late = span_at(indexed, blame->witness);
    bool alike = memcmp(&late->footprint, &crowding_kernel(indexed, blame)->footprint,
                        sizeof(Footprint)) == 0;
    return alike ? (Shortage){NONE, 0} : shortage_for(indexed, blame->witness, blame->holder);
}

SmResource resource_behind(const TimelineIndex *indexed, const Blame *blame) {
    int resource = shortage_of_another_shape(indexed, blame).resource;
    return resource != NONE
               ? (SmResource)resource
               : scarcest_resource(indexed->device, crowding_kernel(indexed, blame)->footprint);
}

// The user's kernels do not time their blocks, so one that starts on time and runs long beside
// another shape may have had late blocks or slow ones.
static bool ran_long_beside_another_shape(const TimelineIndex *indexed, const Blame *blame) {
    const Span *slow = span_at(indexed, blame->witness);
    if (blame->holder != NONE || !isnan(slow->block_alone))
        return false;
    for (int i = 0; i < indexed->timeline->count; i++) {
        const Span *other = span_at(indexed, i);
        if (span_is_kernel(other) && other->start < slow->start && other->end > slow->start &&
            memcmp(&other->footprint, &slow->footprint, sizeof(Footprint)) != 0)
            return true;
    }
    return false;
}

static Clause tell_shortage(const Device *device, SmResource resource, Footprint need) {
    if (resource == SM_THREADS)
        return say("the SMs ran out of threads (%d each, %d a block)", device->threads_per_sm,
                   need.block);
    if (resource == SM_REGISTERS)
        return say("the SMs ran out of registers (%d each, %d a thread)", device->registers_per_sm,
                   need.registers);
    if (resource == SM_SHARED)
        return say("the SMs ran out of shared memory (%s each, %s a block)",
                   about_size(device->shared_per_sm).text, about_size(need.shared).text);
    return say("the SMs ran out of block slots (%d each)", device->blocks_per_sm);
}

static Clause tell_sm_resources(const TimelineIndex *indexed, const Blame *blame) {
    const Device *device = indexed->device;
    const Span *late = span_at(indexed, blame->witness);
    if (ran_long_beside_another_shape(indexed, blame))
        return say(
            "a kernel in %s started while another held most of the SMs, and took %s, %.1fx its %s "
            "alone. Its blocks waited for room, or were packed onto the few SMs that had some",
            stream_name(late).text, about_time(span_duration(late)).text,
            span_duration(late) / late->alone, about_time(late->alone).text);
    Shortage own = shortage_of_another_shape(indexed, blame);
    if (own.set_aside > 0)
        return say(
            "a kernel in %s needs %s of shared memory a block, but the running kernels left each "
            "SM set to %s of it, and an SM changes that split with its cache only when it is idle",
            stream_name(late).text, about_size(late->footprint.shared).text,
            about_size(own.set_aside).text);
    if (own.resource != NONE)
        return say("%s, so no block of a kernel in %s fitted beside those running",
                   tell_shortage(device, (SmResource)own.resource, late->footprint).text,
                   stream_name(late).text);
    const Span *kernel = crowding_kernel(indexed, blame);
    return say("%s, so %ld blocks fit at once%s, and one kernel has %d",
               tell_shortage(device, resource_behind(indexed, blame), kernel->footprint).text,
               (long)kernel->blocks_per_sm * span_sms(kernel, device),
               kernel->sms > 0 ? label(" in a partition of %d SMs", kernel->sms).text : "",
               kernel->grid);
}

static Clause tell_queues(const TimelineIndex *indexed, const Blame *blame) {
    const Span *late = span_at(indexed, blame->witness);
    Clause clause =
        say("a %s in %s was ready and had room, but sat for %s in a hardware queue behind "
            "another stream's %s",
            work_name(late).text, stream_name(late).text, about_time(blame->held).text,
            work_name(span_at(indexed, blame->holder)).text);
    int follower = indexed->follower[blame->holder];
    if (follower != NONE && follower < blame->witness)
        APPEND(clause.text, " and the %s waiting for it",
               work_name(span_at(indexed, follower)).text);
    return clause;
}

static Clause tell_copy_engine(const TimelineIndex *indexed, const Blame *blame) {
    const Span *copy = span_at(indexed, blame->witness);
    const char *caveat = copy->inferred ? " (copy times are inferred)" : "";
    if (blame->holder == NONE)
        return say("a %s took %.1fx as long as alone, on a shared link%s", work_name(copy).text,
                   span_duration(copy) / copy->alone, caveat);
    return say("a %s waited %s for the copy engine, behind a %s%s", work_name(copy).text,
               about_time(blame->held).text, work_name(span_at(indexed, blame->holder)).text,
               caveat);
}

static Clause tell_contention(const Span *slow, const Blame *blame) {
    if (slow->action == DO_MEMSET)
        return say("the memsets share the memory's bandwidth, which one alone fills: one of %s "
                   "took %s longer than alone%s",
                   about_size(slow->bytes).text, about_time(blame->held).text,
                   slow->inferred ? " (memset times are inferred)" : "");
    return say("the work overlaps but shares the hardware: a %s took %s, %.1fx its %s alone",
               work_name(slow).text, about_time(span_duration(slow)).text,
               span_duration(slow) / slow->alone, about_time(slow->alone).text);
}

static Clause tell_host_work(const Span *witness, const Blame *blame) {
    Label held = about_time(blame->held);
    if (witness->place == ON_HOST)
        return say("the device ran out of work while the host was busy outside CUDA, for up to %s "
                   "at a time",
                   held.text);
    if (blame->holder == NONE)
        return say("CUDA has to wake a thread for each host function, which took up to %s",
                   held.text);
    return say(
        "host functions run one at a time, whatever their streams, and one waited %s for its turn",
        held.text);
}

Clause evidence_for(const TimelineIndex *indexed, const CriticalPath *path, Limit cause) {
    const Blame *blame = &path->causes[cause];
    if (cause == LIMIT_LAUNCH)
        return tell_launch(path);
    if (blame->witness == NONE)
        return say("nothing on the timeline says why");
    const Span *span = span_at(indexed, blame->witness);
    Label held = about_time(blame->held);
    switch (cause) {
    case LIMIT_SERIAL:
        return say("the workers share %s, so each waits for the one before",
                   span->stream_kind == STREAM_DEFAULT ? "the default stream"
                   : timeline_join_stream(indexed->timeline) > 1
                       ? "their host thread's default stream"
                       : "one stream");
    case LIMIT_HOST_BLOCK:
        return blocked_call_evidence(indexed, blame);
    case LIMIT_HOST_WORK:
        return tell_host_work(span, blame);
    case LIMIT_LAUNCH_HELD:
        return say("issued work sat for %s on an idle device, and started only when %s flushed it",
                   held.text, span_name(indexed->timeline, span));
    case LIMIT_DEFAULT_STREAM:
        return say("work in the legacy default stream waits for every blocking stream, and they "
                   "wait for it");
    case LIMIT_QUEUES:
        return tell_queues(indexed, blame);
    case LIMIT_SM_RESOURCES:
        return tell_sm_resources(indexed, blame);
    case LIMIT_GRID_LIMIT:
        return say(
            "the device runs at most %d kernel%s at once, and a kernel waited %s for a place",
            indexed->device->resident_kernels, plural(indexed->device->resident_kernels),
            held.text);
    case LIMIT_CONTENTION:
        return tell_contention(span, blame);
    case LIMIT_COPY_ENGINE:
        return tell_copy_engine(indexed, blame);
    case LIMIT_LAZY_LOAD:
        return say("the first launch of a kernel loads its module, and held the host for %s",
                   held.text);
    default:
        return say(
            "a %s in %s was ready for %s before it started, and nothing on the timeline says why",
            work_name(span).text, stream_name(span).text, held.text);
    }
}
