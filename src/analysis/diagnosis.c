#include "analysis/diagnosis.h"

#include "analysis/claims.h"
#include "analysis/steady.h"
#include "base/alloc.h"

#define WORTH_NAMING 0.05 // of the steady time

#define PIPELINED 0.15 // likewise: the time in which copies and kernels overlap

static double longest_chain(const Timeline *timeline, Interval steady) {
    int first = timeline_call_count(timeline);
    double *chain = NEW(double, timeline->count - first);
    double longest = 0;
    for (int i = first; i < timeline->count; i++) {
        const Span *span = &timeline->spans[i];
        double before = fmax(span->after == NONE ? 0 : chain[span->after - first],
                             span->awaits == NONE ? 0 : chain[span->awaits - first]);
        chain[i - first] =
            before + fmin(span->alone, interval_length(interval_within(interval_of(span), steady)));
        longest = fmax(longest, chain[i - first]);
    }
    free(chain);
    return longest;
}

// Where copies overlap kernels, something is bound to queue: the two directions of the link and the
// SMs cannot all be equally busy. Gives the time that the busiest needs, or 0 for no such pipeline.
static double pipeline_bound(const TimelineIndex *indexed, Interval steady) {
    const Timeline *timeline = indexed->timeline;
    double copying[2] = {0};
    double overlapped[2] = {0};
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        Interval copy = interval_within(interval_of(span), steady);
        if (!span_is_work(span) || !action_is_copy(span->action) || interval_length(copy) <= 0)
            continue;
        copying[span->action == DO_D2H] += interval_length(copy);
        overlapped[span->action == DO_D2H] += load_between(indexed, copy.from, copy.to).busy;
    }
    if (fmax(overlapped[0], overlapped[1]) < PIPELINED * interval_length(steady))
        return 0;
    return fmax(fmax(copying[0], copying[1]), load_between(indexed, steady.from, steady.to).full);
}

static int costliest_first(const void *left, const void *right) {
    double a = ((const Finding *)left)->cost;
    double b = ((const Finding *)right)->cost;
    return (a < b) - (a > b);
}

// Where the evidence names one delay, that one. The slowest launch of all is only a hiccup.
static double focus_on(const Ledger *ledger, Limit cause) {
    const Account *account = &ledger->accounts[cause];
    Interval typical = account->delays[account->count / 2];
    return cause == LIMIT_LAUNCH || cause == LIMIT_HOST_BLOCK ? (typical.from + typical.to) / 2
                                                              : account->worst_at;
}

// Causes can hold things up at the same time, and nothing beats the longest chain, so together they
// are scaled down to what could be won.
static void add_findings(Diagnosis *diagnosis, Ledger *ledger, double winnable) {
    double costs[LIMIT_COUNT];
    double total = 0;
    for (Limit cause = 0; cause < LIMIT_COUNT; cause++)
        total += costs[cause] = ledger_cost(ledger, cause);
    double wall = interval_length(diagnosis->steady);
    double lost = fmin(total, winnable);
    for (Limit cause = 0; cause < LIMIT_COUNT && wall > GOOD_ENOUGH * (wall - lost); cause++)
        if (costs[cause] * lost / total >= WORTH_NAMING * wall)
            diagnosis->findings[diagnosis->finding_count++] =
                finding_for(ledger, cause, costs[cause] * lost / total);
    qsort(diagnosis->findings, (size_t)diagnosis->finding_count, sizeof(Finding), costliest_first);
    if (diagnosis->finding_count > 0)
        diagnosis->focus = focus_on(ledger, diagnosis->findings[0].limit);
}

static void find_losses(Diagnosis *diagnosis, const TimelineIndex *indexed) {
    double wall = interval_length(diagnosis->steady);
    Ledger ledger = ledger_open(indexed, diagnosis->steady);
    int *lockstep = NEW(int, timeline_call_count(indexed->timeline));
    claim_host_delays(&ledger, lockstep);
    claim_device_delays(&ledger, lockstep);
    free(lockstep);
    double bound = pipeline_bound(indexed, diagnosis->steady);
    add_findings(diagnosis, &ledger, wall - fmax(diagnosis->ideal, bound));
    ledger_close(&ledger);
    if (diagnosis->finding_count > 0 || bound > 0)
        return;
    // A stream's work may be truly dependent, so this is offered only when nothing surer is.
    ledger = ledger_open(indexed, diagnosis->steady);
    claim_serial_work(&ledger);
    add_findings(diagnosis, &ledger, wall);
    ledger_close(&ledger);
}

void diagnose(Timeline *timeline, const Device *device, Diagnosis *diagnosis) {
    TimelineIndex indexed = index_build(timeline, device);
    Interval steady = steady_stretch(timeline);
    find_times_alone(timeline, &indexed);
    *diagnosis = (Diagnosis){steady, .ideal = longest_chain(timeline, steady),
                             .focus = (steady.from + steady.to) / 2,
                             .activity = activity_of(&indexed, steady)};
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        diagnosis->loading += span->first_use && span->end <= steady.from ? span_duration(span) : 0;
        diagnosis->kernel_count +=
            span_is_kernel(span) && span->end > steady.from && span->start <= steady.to;
    }
    find_losses(diagnosis, &indexed);
    index_free(&indexed);
}
