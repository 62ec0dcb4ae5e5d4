#include "experiment/verdict/evidence.h"

#include <math.h>
#include <string.h>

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

static void tell_launch(Clause *clause, const CriticalPath *path) {
    double dispatch = path->causes[LIMIT_LAUNCH].time - path->parts[PART_JOIN];
    double issue = path->parts[PART_ISSUE] - path->causes[LIMIT_HOST_WORK].time -
                   path->causes[LIMIT_LAZY_LOAD].time;
    issue = fmax(0, fmin(issue, dispatch));
    SET_TEXT(clause->text,
             "the device waits %s for the host's calls, %s for dispatch and %s for the join",
             about_time(issue).text, about_time(fmax(0, dispatch - issue)).text,
             about_time(path->parts[PART_JOIN]).text);
}

Clause blocked_call_evidence(const TimelineIndex *indexed, const Blame *blame) {
    const Span *call = span_at(indexed, blame->witness);
    const Span *work = span_at(indexed, blame->holder);
    Clause clause;
    if (span_is_waiting_code(call)) {
        SET_TEXT(clause.text, "your function in %s waits for the GPU, and held the host for %s",
                 stream_name(call).text, about_time(blame->held).text);
        return clause;
    }
    SET_TEXT(clause.text, "%s", span_name(indexed->timeline, call));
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

Shortage shortage_behind(const TimelineIndex *indexed, const Blame *blame) {
    Shortage shortage = shortage_of_another_shape(indexed, blame);
    if (shortage.resource == NONE)
        shortage.resource =
            (int)scarcest_resource(indexed->device, crowding_kernel(indexed, blame)->footprint);
    return shortage;
}

static void tell_split(Clause *clause, const Span *late, Shortage shortage) {
    SET_TEXT(clause->text,
             "a kernel in %s needs %s of shared memory a block, but the running kernels left each "
             "SM set to %s of it, and an SM changes that split with its cache only when it is idle",
             stream_name(late).text, about_size(late->footprint.shared).text,
             about_size(shortage.set_aside).text);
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

static void tell_of_squeeze(Clause *clause, const Span *slow) {
    SET_TEXT(clause->text,
             "a kernel in %s started while another held most of the SMs, and took %s, %.1fx its %s "
             "alone. Its blocks waited for room, or were packed onto the few SMs that had some",
             stream_name(slow).text, about_time(span_duration(slow)).text,
             span_duration(slow) / slow->alone, about_time(slow->alone).text);
}

static void tell_sm_resources(Clause *clause, const TimelineIndex *indexed, const Blame *blame) {
    const Device *device = indexed->device;
    Shortage own = shortage_of_another_shape(indexed, blame);
    const Span *kernel =
        own.resource == NONE ? crowding_kernel(indexed, blame) : span_at(indexed, blame->witness);
    if (own.set_aside > 0) {
        tell_split(clause, kernel, own);
        return;
    }
    Footprint need = kernel->footprint;
    int resource = shortage_behind(indexed, blame).resource;
    if (resource == SM_THREADS)
        SET_TEXT(clause->text, "the SMs ran out of threads (%d each, %d a block)",
                 device->threads_per_sm, need.block);
    else if (resource == SM_REGISTERS)
        SET_TEXT(clause->text, "the SMs ran out of registers (%d each, %d a thread)",
                 device->registers_per_sm, need.registers);
    else if (resource == SM_SHARED)
        SET_TEXT(clause->text, "the SMs ran out of shared memory (%s each, %s a block)",
                 about_size(device->shared_per_sm).text, about_size(need.shared).text);
    else
        SET_TEXT(clause->text, "the SMs ran out of block slots (%d each)", device->blocks_per_sm);
    if (own.resource != NONE)
        APPEND(clause->text, ", so no block of a kernel in %s fitted beside those running",
               stream_name(kernel).text);
    else
        APPEND(clause->text, ", so %ld blocks fit at once%s, and one kernel has %d",
               (long)kernel->blocks_per_sm * span_sms(kernel, device),
               kernel->sms > 0 ? label(" in a partition of %d SMs", kernel->sms).text : "",
               kernel->grid);
}

static void tell_queues(Clause *clause, const TimelineIndex *indexed, const Blame *blame) {
    const Span *late = span_at(indexed, blame->witness);
    SET_TEXT(clause->text,
             "a %s in %s was ready and had room, but sat for %s in a hardware queue behind "
             "another stream's %s",
             work_name(late).text, stream_name(late).text, about_time(blame->held).text,
             work_name(span_at(indexed, blame->holder)).text);
    int follower = indexed->follower[blame->holder];
    if (follower != NONE && follower < blame->witness)
        APPEND(clause->text, " and the %s waiting for it",
               work_name(span_at(indexed, follower)).text);
}

static void tell_copy_engine(Clause *clause, const TimelineIndex *indexed, const Blame *blame) {
    const Span *copy = span_at(indexed, blame->witness);
    if (blame->holder == NONE)
        SET_TEXT(clause->text, "a %s took %.1fx as long as alone, on a shared link",
                 work_name(copy).text, span_duration(copy) / copy->alone);
    else
        SET_TEXT(clause->text, "a %s waited %s for the copy engine, behind a %s",
                 work_name(copy).text, about_time(blame->held).text,
                 work_name(span_at(indexed, blame->holder)).text);
    if (copy->inferred)
        APPEND(clause->text, " (copy times are inferred)");
}

static void tell_memsets(Clause *clause, const Span *memset, const Blame *blame) {
    SET_TEXT(clause->text,
             "the memsets share the memory's bandwidth, which one alone fills: one of %s took %s%s",
             about_size(memset->bytes).text, about_time(blame->held).text,
             memset->inferred ? " longer than alone (memset times are inferred)"
                              : " longer than alone");
}

static void tell_from_witness(Clause *clause, const TimelineIndex *indexed, Limit cause,
                              const Blame *blame) {
    const Span *span = span_at(indexed, blame->witness);
    Label held = about_time(blame->held);
    switch (cause) {
    case LIMIT_SERIAL:
        SET_TEXT(clause->text, "the workers share %s, so each waits for the one before",
                 span->stream_kind == STREAM_DEFAULT ? "the default stream"
                 : timeline_join_stream(indexed->timeline) > 1
                     ? "their host thread's default stream"
                     : "one stream");
        break;
    case LIMIT_HOST_WORK:
        SET_TEXT(clause->text,
                 "the device ran out of work while the host was busy outside CUDA, for up to %s at "
                 "a time",
                 held.text);
        break;
    case LIMIT_LAUNCH_HELD:
        SET_TEXT(clause->text,
                 "issued work sat for %s on an idle device, and started only when %s flushed it",
                 held.text, span_name(indexed->timeline, span));
        break;
    case LIMIT_DEFAULT_STREAM:
        SET_TEXT(clause->text, "work in the legacy default stream waits for every blocking stream, "
                               "and they wait for it");
        break;
    case LIMIT_GRID_LIMIT:
        SET_TEXT(clause->text,
                 "the device runs at most %d kernel%s at once, and a kernel waited %s for a place",
                 indexed->device->resident_kernels, plural(indexed->device->resident_kernels),
                 held.text);
        break;
    case LIMIT_CONTENTION:
        SET_TEXT(clause->text,
                 "the work overlaps but shares the hardware: a %s took %s, %.1fx its %s alone",
                 work_name(span).text, about_time(span_duration(span)).text,
                 span_duration(span) / span->alone, about_time(span->alone).text);
        break;
    case LIMIT_LAZY_LOAD:
        SET_TEXT(clause->text,
                 "the first launch of a kernel loads its module, and held the host for %s",
                 held.text);
        break;
    default:
        SET_TEXT(
            clause->text,
            "a %s in %s was ready for %s before it started, and nothing on the timeline says why",
            work_name(span).text, stream_name(span).text, held.text);
    }
}

Clause evidence_for(const TimelineIndex *indexed, const CriticalPath *path, Limit cause) {
    const Blame *blame = &path->causes[cause];
    Clause clause = {"nothing on the timeline says why"};
    if (cause == LIMIT_LAUNCH)
        tell_launch(&clause, path);
    else if (blame->witness == NONE)
        return clause;
    else if (cause == LIMIT_HOST_BLOCK)
        clause = blocked_call_evidence(indexed, blame);
    else if (cause == LIMIT_SM_RESOURCES && ran_long_beside_another_shape(indexed, blame))
        tell_of_squeeze(&clause, span_at(indexed, blame->witness));
    else if (cause == LIMIT_SM_RESOURCES)
        tell_sm_resources(&clause, indexed, blame);
    else if (cause == LIMIT_HOST_WORK && span_at(indexed, blame->witness)->place == ON_DEVICE)
        SET_TEXT(clause.text,
                 blame->holder == NONE
                     ? "CUDA has to wake a thread for each host function, which took up to %s"
                     : "host functions run one at a time, whatever their streams, and one waited "
                       "%s for its turn",
                 about_time(blame->held).text);
    else if (cause == LIMIT_QUEUES)
        tell_queues(&clause, indexed, blame);
    else if (cause == LIMIT_COPY_ENGINE)
        tell_copy_engine(&clause, indexed, blame);
    else if (cause == LIMIT_CONTENTION && span_at(indexed, blame->witness)->action == DO_MEMSET)
        tell_memsets(&clause, span_at(indexed, blame->witness), blame);
    else
        tell_from_witness(&clause, indexed, cause, blame);
    return clause;
}
