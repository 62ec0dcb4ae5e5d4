#include "experiment/verdict/verdict.h"

#include <math.h>
#include <string.h>

#include "experiment/verdict/evidence.h"
#include "experiment/verdict/waits.h"
#include "plan/blocking.h"

#define PROMPT_US 50.0    // a launch, and the wait for a short block to end
#define LARGE_SECOND 0.25 // a second cause's share of all the lost time

// The path may hold less of its last worker than the longest chain needs. That much of the other
// workers' time would have passed anyway, so it is not lost.
static void forgive_ideal_time(CriticalPath *path, double ideal) {
    double unavoidable = ideal - path->causes[LIMIT_NONE].time;
    double others = 0;
    for (Limit cause = LIMIT_LAUNCH + 1; cause < LIMIT_COUNT; cause++)
        others += path->causes[cause].time;
    if (unavoidable <= 0)
        return;
    for (Limit cause = LIMIT_LAUNCH + 1; others > 0 && cause < LIMIT_COUNT; cause++)
        path->causes[cause].time *= fmax(0, 1 - unavoidable / others);
    path->causes[LIMIT_LAUNCH].time -= fmax(0, unavoidable - others);
}

static Limit costliest(const CriticalPath *path, Limit except) {
    Limit worst = except == LIMIT_LAUNCH ? LIMIT_UNKNOWN : LIMIT_LAUNCH;
    for (Limit cause = LIMIT_LAUNCH; cause < LIMIT_COUNT; cause++)
        if (cause != except && path->causes[cause].time > path->causes[worst].time)
            worst = cause;
    return worst;
}

static Detail detail_of(const TimelineIndex *indexed, Limit limit, const Blame *blame) {
    const Span *spans = indexed->timeline->spans;
    if (limit == LIMIT_SM_RESOURCES)
        return (Detail)resource_behind(indexed, blame);
    if (limit == LIMIT_HOST_WORK && blame->witness != NONE &&
        spans[blame->witness].place == ON_DEVICE)
        return DETAIL_HOST_FUNCTION;
    if (limit != LIMIT_HOST_BLOCK)
        return DETAIL_NONE;
    const Span *call = &spans[blame->witness];
    if (span_is_pageable_copy(call))
        return DETAIL_PAGEABLE;
    if (action_only_waits(call->action) || call->action == DO_QUERY || call->action == DO_CPU ||
        action_is_copy(call->action) || span_is_waiting_code(call))
        return DETAIL_SYNC;
    if (actions[call->action].sets_up)
        return DETAIL_ALLOCATION;
    return blame->holder == NONE || spans[blame->holder].call == blame->witness
               ? DETAIL_BLOCKING_LAUNCH
               : DETAIL_FULL_QUEUE;
}

static Blame longest_blocked_launch(const TimelineIndex *indexed) {
    Blame blocked = {.witness = NONE, .holder = NONE};
    const Span *spans = indexed->timeline->spans;
    for (int i = 0; i < indexed->timeline->count && spans[i].place == ON_HOST; i++) {
        if (spans[i].action != DO_KERNEL || span_duration(&spans[i]) <= blocked.held)
            continue;
        int holder = call_waited_for(indexed, i, spans[i].end);
        if (holder != NONE)
            blocked = (Blame){.witness = i, .holder = holder, .held = span_duration(&spans[i])};
    }
    return blocked;
}

static void write_evidence(Verdict *verdict, const TimelineIndex *indexed,
                           const CriticalPath *path) {
    double wall = timeline_wall(indexed->timeline);
    if (verdict->limit == LIMIT_NONE && wall <= verdict->ideal)
        SET_TEXT(verdict->evidence,
                 "The wall time is no longer than the %s that the work needs alone.",
                 about_time(verdict->ideal).text);
    else if (verdict->limit == LIMIT_NONE)
        SET_TEXT(verdict->evidence, "The wall time is within %.0f%% of the %s that the work needs.",
                 ceil(100 * (wall / verdict->ideal - 1)), about_time(verdict->ideal).text);
    else
        SET_TEXT(verdict->evidence, "%s lost: %s.", about_time(verdict->lost).text,
                 evidence_for(indexed, path, verdict->limit).text);
    if (verdict->second != LIMIT_NONE)
        APPEND(verdict->evidence, " Another %s goes to %s: %s.",
               about_time(path->causes[verdict->second].time).text, limit_names[verdict->second],
               evidence_for(indexed, path, verdict->second).text);

    Blame blocked = longest_blocked_launch(indexed);
    bool told =
        (verdict->limit == LIMIT_HOST_BLOCK || verdict->second == LIMIT_HOST_BLOCK) &&
        indexed->timeline->spans[path->causes[LIMIT_HOST_BLOCK].witness].action == DO_KERNEL;
    if (blocked.witness != NONE && !told)
        APPEND(verdict->evidence, " Also, %s.", blocked_call_evidence(indexed, &blocked).text);
}

static void judge_latency(Verdict *verdict, const TimelineIndex *indexed, int watched) {
    WorkerSpan part = worker_span(indexed->timeline, watched);
    if (part.last == NONE)
        return;
    double latency = span_at(indexed, part.last)->end - part.asked;
    double ideal = longest_chain_time(indexed->timeline, watched);
    CriticalPath path = critical_path_of(indexed, part);
    Limit limit = costliest(&path, LIMIT_NONE);
    double lost = fmin(path.causes[limit].time, latency - ideal);
    if (limit == LIMIT_LAUNCH || lost < fmax(PROMPT_US, (GOOD_ENOUGH - 1) * ideal))
        return;
    verdict->second = verdict->limit == limit ? verdict->second : verdict->limit;
    verdict->limit = limit;
    verdict->lost = lost;
    verdict->detail = detail_of(indexed, limit, &path.causes[limit]);
    SET_TEXT(verdict->evidence, "Stream %d answers in %s, and its work needs %s. %s lost: %s.",
             watched, about_time(latency).text, about_time(ideal).text, about_time(lost).text,
             evidence_for(indexed, &path, limit).text);
}

Verdict judge(const Timeline *timeline, const Device *device, int watched) {
    TimelineIndex indexed = index_build(timeline, device);
    CriticalPath path = critical_path(&indexed);
    Verdict verdict = {.detail = DETAIL_NONE, .ideal = longest_chain_time(timeline, NONE)};
    memcpy(verdict.parts, path.parts, sizeof verdict.parts);
    double wall = timeline_wall(timeline);
    forgive_ideal_time(&path, verdict.ideal);
    verdict.launching = fmax(0, path.causes[LIMIT_LAUNCH].time);
    if (wall > GOOD_ENOUGH * verdict.ideal) {
        verdict.limit = costliest(&path, LIMIT_NONE);
        verdict.lost = path.causes[verdict.limit].time;
        verdict.detail = detail_of(&indexed, verdict.limit, &path.causes[verdict.limit]);
        Limit second = costliest(&path, verdict.limit);
        if (path.causes[second].time >= LARGE_SECOND * (wall - verdict.ideal))
            verdict.second = second;
    }
    write_evidence(&verdict, &indexed, &path);
    judge_latency(&verdict, &indexed, watched);
    index_free(&indexed);
    return verdict;
}