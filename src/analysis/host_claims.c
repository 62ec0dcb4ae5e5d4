// Walks each thread's calls backward, so that at each call the work still to be issued is known.
#include <string.h>
#include <sys/param.h>

#include "analysis/claims.h"
#include "base/alloc.h"

enum { LOOK_AHEAD = 8, FEW_OPERATIONS = 8, MOST_CALLS_BETWEEN = 64, MOST_CALLS_TO_A_JOIN = 1024 };

typedef struct {
    int coming[LOOK_AHEAD]; // the next work that it issues, soonest first
    int coming_count;
    int lockstep;

} Thread;

typedef struct {
    Ledger *ledger;
    const TimelineIndex *indexed;
    const Span *spans;
    int *work_of; // by call: the first work that it issues, or 0
    Thread threads[MOST_THREADS];
} Walk;

double stream_ready(const TimelineIndex *indexed, int work) {
    const Span *span = &indexed->timeline->spans[work];
    // Work is put in the default stream so that it will wait for the others.
    int holder = span->stream_kind == STREAM_DEFAULT ? indexed->barrier[work] : NONE;
    return earlier_work_end(indexed->timeline, span, holder);
}

// A query that follows another, or the sleep between the two.
static bool polls(const Walk *walk, int index) {
    int previous = walk->indexed->previous_call[index];
    if (previous != NONE && walk->spans[previous].action == DO_CPU)
        previous = walk->indexed->previous_call[previous];
    // The call that ends a gap comes right after it.
    const Span *query = &walk->spans[index + (walk->spans[index].action == DO_CPU)];
    return query->action == DO_QUERY && previous != NONE &&
           walk->spans[previous].action == DO_QUERY;
}

static bool blocks(const Walk *walk, int index) {
    const Span *call = &walk->spans[index];
    bool is_slow = span_duration(call) > SLOW_CALL_US;
    if (action_is_copy(call->action))
        return !strstr(span_name(walk->indexed->timeline, call), "Async") ||
               (span_is_pageable_copy(call) && (is_slow || call->action == DO_D2H));
    if (call->action == DO_QUERY || call->action == DO_CPU)
        return polls(walk, index);
    if (call->action == DO_MALLOC || call->action == DO_FREE)
        return is_slow;
    return call->action == DO_SYNC || (call->action == DO_KERNEL && walk->indexed->launches_block);
}

// A host that feeds one stream a few operations between waits never gets ahead of the device, so
// even its launches are the price of waiting. Gives the earlier of those waits, or NONE.
static int find_lockstep(const Walk *walk, int blocking) {
    const Span *first = NULL;
    int operations = 0;
    int call = walk->indexed->previous_call[blocking];
    for (int seen = 0; call != NONE && seen < MOST_CALLS_BETWEEN;
         seen++, call = walk->indexed->previous_call[call]) {
        if (blocks(walk, call))
            return call;
        const Span *work = walk->work_of[call] ? &walk->spans[walk->work_of[call]] : NULL;
        first = first ? first : work;
        if (work && (work->stream != first->stream || ++operations > FEW_OPERATIONS ||
                     walk->spans[call].action == DO_GRAPH))
            break;
    }
    return NONE;
}

// A wait that follows work in several streams is a join, which has to come some time. Work in the
// default stream is one already.
static bool is_join(const Walk *walk, int blocking) {
    int stream = NONE;
    bool fed = false;
    int call = walk->indexed->previous_call[blocking];
    for (int seen = 0; call != NONE && seen < MOST_CALLS_TO_A_JOIN && !(fed && blocks(walk, call));
         seen++, call = walk->indexed->previous_call[call]) {
        const Span *work = walk->work_of[call] ? &walk->spans[walk->work_of[call]] : NULL;
        if (!work || work->action == DO_D2H)
            continue;
        if (stream != NONE && work->stream != NONE && work->stream != stream)
            return true;
        stream = MAX(stream, work->stream);
        fed = true;
    }
    return stream == NONE;
}

// A download needs the results before it, so it is never counted as held up.
static void note_work(Walk *walk, int call) {
    Thread *thread = &walk->threads[walk->spans[call].thread];
    int work = walk->work_of[call];
    if (!work || walk->spans[work].action == DO_D2H)
        return;
    thread->coming_count = MIN(LOOK_AHEAD, thread->coming_count + 1);
    memmove(&thread->coming[1], thread->coming, (LOOK_AHEAD - 1) * sizeof *thread->coming);
    thread->coming[0] = work;
}

static int soonest_ready(const Walk *walk, const Thread *thread) {
    int soonest = thread->coming[0];
    for (int i = 1; i < thread->coming_count; i++)
        if (stream_ready(walk->indexed, thread->coming[i]) < stream_ready(walk->indexed, soonest))
            soonest = thread->coming[i];
    return soonest;
}

// CPU work and a join are a loss only from when the device ran out of work.
static Interval until_device_ran_out(const Walk *walk, Interval delay) {
    int last = last_ended_by(walk->indexed, delay.to);
    if (load_between(walk->indexed, delay.to, delay.to).running_at_first > 0)
        return (Interval){0, 0};
    delay.from =
        last == NONE ? delay.from : fmax(delay.from, walk->spans[walk->indexed->by_end[last]].end);
    return delay;
}

// A call answers for the short gap before it too.
static void claim_call(Walk *walk, int index, Limit cause) {
    const Span *call = &walk->spans[index];
    const Thread *thread = &walk->threads[call->thread];
    if (thread->coming_count == 0)
        return;
    int previous = walk->indexed->previous_call[index];
    int work = cause == LIMIT_LAUNCH ? thread->coming[0] : soonest_ready(walk, thread);
    Interval delay = {fmax(previous == NONE ? call->start : walk->spans[previous].end,
                           stream_ready(walk->indexed, work)),
                      fmin(call->end, walk->spans[work].start)};
    bool only_when_idle =
        cause == LIMIT_HOST_WORK || (cause == LIMIT_HOST_BLOCK &&
                                     interval_length(delay) > SLOW_CALL_US && is_join(walk, index));
    delay = only_when_idle ? until_device_ran_out(walk, delay)
                           : while_there_was_room(walk->ledger, delay);
    int culprit = cause == LIMIT_LAUNCH && thread->lockstep != NONE ? thread->lockstep : index;
    ledger_claim(walk->ledger,
                 (Claim){culprit == index ? cause : LIMIT_HOST_BLOCK, delay, culprit, NONE,
                         cause == LIMIT_HOST_WORK ? walk->spans[work].call : culprit, work});
}

static void step_back(Walk *walk, int index) {
    const Span *call = &walk->spans[index];
    Thread *thread = &walk->threads[call->thread];
    if (!call->first_use && blocks(walk, index)) {
        claim_call(walk, index, LIMIT_HOST_BLOCK);
        note_work(walk, index);
        thread->lockstep = find_lockstep(walk, index);
        return;
    }
    note_work(walk, index);
    claim_call(walk, index,
               call->first_use          ? LIMIT_LAZY_LOAD
               : call->action == DO_CPU ? LIMIT_HOST_WORK
                                        : LIMIT_LAUNCH);
}

void claim_host_delays(Ledger *ledger, int *lockstep) {
    const Timeline *timeline = ledger->indexed->timeline;
    int call_count = timeline_call_count(timeline);
    Walk walk = {ledger, ledger->indexed, timeline->spans, .work_of = NEW(int, call_count)};
    for (int i = timeline->count - 1; i >= call_count; i--)
        if (span_is_work(&timeline->spans[i]))
            walk.work_of[timeline->spans[i].call] = i;
    for (int thread = 0; thread < MOST_THREADS; thread++)
        walk.threads[thread].lockstep = NONE;
    for (int call = call_count - 1; call >= 0; call--) {
        step_back(&walk, call);
        lockstep[call] = walk.threads[timeline->spans[call].thread].lockstep;
    }
    free(walk.work_of);
}
