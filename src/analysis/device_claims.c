#include <string.h>

#include "analysis/claims.h"
#include "analysis/verdict.h"
#include "analysis/waits.h"
#include "base/alloc.h"

enum { RECURRING = 3, CALLS_TO_LOOK_BACK = 4 };

// Gives the time from which nothing else explains the wait.
static double claim_barrier(Ledger *ledger, int index, double ready) {
    const Span *spans = ledger->indexed->timeline->spans;
    int barrier = ledger->indexed->barrier[index];
    if (barrier == NONE || spans[barrier].end <= ready)
        return ready;
    Interval delay = while_there_was_room(ledger, (Interval){ready, spans[barrier].end});
    ledger_claim(
        ledger, (Claim){LIMIT_DEFAULT_STREAM, delay, index, barrier, spans[barrier].call, barrier});
    return spans[barrier].end;
}

// A trace has the call that queues a host function, but not the function's own time.
static int host_function_before(const TimelineIndex *indexed, int call) {
    for (int seen = 0; seen < CALLS_TO_LOOK_BACK && (call = indexed->previous_call[call]) != NONE;
         seen++) {
        const char *name = span_name(indexed->timeline, &indexed->timeline->spans[call]);
        if (strstr(name, "HostFunc") || strstr(name, "AddCallback"))
            return call;
    }
    return NONE;
}

static void claim_late_start(Ledger *ledger, int index, int lockstep) {
    const Timeline *timeline = ledger->indexed->timeline;
    const Span *work = &timeline->spans[index];
    double ready = claim_barrier(
        ledger, index, fmax(issue_time(timeline, work), stream_ready(ledger->indexed, index)));
    if (work->start <= ready)
        return;
    Wait wait = explain_late_start(ledger->indexed, index, ready);
    Claim claim = {wait.cause, {ready, work->start}, wait.witness, wait.holder, work->call, index};
    // Dispatch, and a queue of copies, cost nothing while kernels keep running.
    if (wait.cause != LIMIT_SM_RESOURCES && wait.cause != LIMIT_GRID_LIMIT &&
        wait.cause != LIMIT_QUEUES)
        claim.delay = while_no_kernel_ran(ledger, claim.delay);
    int function =
        wait.cause == LIMIT_UNKNOWN ? host_function_before(ledger->indexed, work->call) : NONE;
    if (function != NONE)
        claim = (Claim){LIMIT_HOST_WORK, claim.delay, function, NONE, function, index};
    if (wait.cause == LIMIT_LAUNCH && lockstep != NONE)
        claim = (Claim){LIMIT_HOST_BLOCK, claim.delay, lockstep, NONE, lockstep, index};
    ledger_claim(ledger, claim);
}

static void claim_slowdown(Ledger *ledger, int index) {
    const Span *work = &ledger->indexed->timeline->spans[index];
    Interval delay = {work->start + work->alone, work->end};
    bool crowded = load_between(ledger->indexed, work->start, work->end).full > 0;
    ledger_claim(ledger, (Claim){crowded ? LIMIT_SM_RESOURCES : LIMIT_CONTENTION, delay, index,
                                 NONE, work->call, index});
}

void claim_device_delays(Ledger *ledger, const int *lockstep) {
    const Timeline *timeline = ledger->indexed->timeline;
    for (int i = timeline_call_count(timeline); i < timeline->count; i++) {
        const Span *work = &timeline->spans[i];
        // A trace does not show which of a graph's nodes wait for which.
        if (span_is_work(work) && timeline->spans[work->call].action != DO_GRAPH)
            claim_late_start(ledger, i, lockstep[work->call]);
        if (!isnan(work->alone))
            claim_slowdown(ledger, i);
    }
}

static int kernels_met(const TimelineIndex *indexed, const Span *kernel) {
    Load load = load_between(indexed, kernel->start, nextafter(kernel->end, -INFINITY));
    return load.running_at_first + load.kernel_starts;
}

// Uploads that keep coming between kernels are chunks, whose copies could overlap other chunks'
// work.
static void claim_serial_copies(Ledger *ledger) {
    const Timeline *timeline = ledger->indexed->timeline;
    const Span *spans = timeline->spans;
    int first = timeline_call_count(timeline);
    int chunks = 0;
    for (int i = first; i < timeline->count; i++)
        chunks += span_is_kernel(&spans[i]) && spans[i].after != NONE &&
                  spans[spans[i].after].action == DO_H2D;
    for (int i = first; chunks >= RECURRING && i < timeline->count; i++)
        if (action_is_copy(spans[i].action) && spans[i].after != NONE)
            ledger_claim(ledger,
                         (Claim){LIMIT_SERIAL, while_no_kernel_ran(ledger, interval_of(&spans[i])),
                                 i, spans[i].after, spans[i].call, i});
}

static bool is_queued_behind(const Timeline *timeline, int earlier, int later) {
    const Span *spans = timeline->spans;
    return earlier != NONE && spans[earlier].stream == spans[later].stream &&
           issue_time(timeline, &spans[later]) < spans[earlier].end;
}

static bool leaves_room(const TimelineIndex *indexed, const Span *kernel) {
    return kernel->grid <= indexed->device->sms / 2 && kernels_met(indexed, kernel) == 1;
}

// The same kernel twice, or three in a row: any other pair is a producer and its consumer.
void claim_serial_work(Ledger *ledger) {
    const Timeline *timeline = ledger->indexed->timeline;
    const Span *spans = timeline->spans;
    claim_serial_copies(ledger);
    for (int i = 0, earlier = NONE, first = NONE; i < timeline->count; i++) {
        if (!span_is_kernel(&spans[i]))
            continue;
        bool repeats = earlier != NONE && spans[earlier].name == spans[i].name;
        if (is_queued_behind(timeline, repeats ? earlier : first, i) &&
            leaves_room(ledger->indexed, &spans[earlier]))
            ledger_claim(ledger, (Claim){LIMIT_SERIAL, interval_of(&spans[earlier]), i, earlier,
                                         spans[i].call, i});
        first = earlier;
        earlier = i;
    }
}

static int shape_of(Names *shapes, const Span *kernel) {
    return names_add(shapes, label("%d %d %d %d", kernel->name, kernel->grid,
                                   kernel->footprint.block, kernel->footprint.shared)
                                 .text);
}

void find_times_alone(Timeline *timeline, const TimelineIndex *indexed) {
    Names shapes = {0};
    double *longest = NEW(double, timeline->count); // by shape
    Span *end = timeline->spans + timeline->count;
    for (const Span *span = timeline->spans; span < end; span++)
        if (span_is_kernel(span) && kernels_met(indexed, span) == 1) {
            int shape = shape_of(&shapes, span);
            longest[shape] = fmax(longest[shape], span_duration(span));
        }
    for (Span *span = timeline->spans; span < end; span++) {
        int met = span_is_kernel(span) ? kernels_met(indexed, span) : 0;
        bool shares_sms = met > 1 && (int64_t)span->grid * met > indexed->device->sms;
        double alone = shares_sms ? longest[shape_of(&shapes, span)] : 0;
        // Sharing with n others cannot cost more than n times. Beyond that, it had other arguments.
        if (span_duration(span) > GOOD_ENOUGH * alone &&
            span_duration(span) <= GOOD_ENOUGH * alone * met)
            span->alone = alone;
    }
    free(longest);
    names_free(&shapes);
}
