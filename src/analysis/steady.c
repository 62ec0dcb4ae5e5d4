#include "analysis/steady.h"

#include <string.h>

#include "base/alloc.h"

#define EARLY 0.25
#define LATE 0.9

// How much of the device's work has been issued, by count and by time, as the calls go by.
typedef struct {
    const Timeline *timeline;
    int next;
    double count, time;
    double total_count, total_time;
    double last_end; // of that work
} Progress;

static void advance_to(Progress *progress, int call) {
    const Span *spans = progress->timeline->spans;
    for (; progress->next < progress->timeline->count && spans[progress->next].call < call;
         progress->next++) {
        const Span *span = &spans[progress->next];
        if (!span_is_work(span))
            continue;
        progress->count += 1 / progress->total_count;
        progress->time += span_duration(span) / progress->total_time;
        progress->last_end = fmax(progress->last_end, span->end);
    }
}

static Progress no_progress(const Timeline *timeline) {
    Progress whole = {timeline, timeline_call_count(timeline), .total_count = 1, .total_time = 1};
    Progress none = whole;
    advance_to(&whole, timeline->count);
    none.total_count = whole.count;
    none.total_time = fmax(whole.time, 1e-3);
    return none;
}

static bool is_early(const Progress *progress) {
    return progress->count <= EARLY || (progress->time <= 1 - LATE && progress->count <= 1 - EARLY);
}

// By name: the calls that go on in the thick of the work, and so are part of it.
static bool *find_recurring(Progress progress) {
    const Timeline *timeline = progress.timeline;
    bool *recurs = NEW(bool, timeline->names.count);
    for (int i = 0; timeline->spans[i].place == ON_HOST; i++) {
        advance_to(&progress, i);
        if (timeline->spans[i].name != NONE && !is_early(&progress) && progress.count < 1 - EARLY)
            recurs[timeline->spans[i].name] = true;
    }
    return recurs;
}

static bool sets_up(const Timeline *timeline, const Span *call, const bool *recurs) {
    if (call->first_use)
        return true;
    if (call->name == NONE || recurs[call->name])
        return false;
    return call->action == DO_MALLOC ||
           (call->action == DO_CALL &&
            (span_duration(call) > SLOW_CALL_US || strstr(span_name(timeline, call), "Create")));
}

// Draws a stretch in to the work that it holds. Copies after the last kernel only fetch results,
// unless they take longer than all the rest.
static Interval close_in(const Timeline *timeline, Interval stretch) {
    Interval work = {INFINITY, -INFINITY};
    double last_kernel = -INFINITY;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        if (!span_is_work(span) || span->end <= stretch.from || span->start > stretch.to)
            continue;
        double called = timeline->spans[span->call].start;
        work = (Interval){fmin(work.from, called >= stretch.from ? called : span->start),
                          fmax(work.to, span->end)};
        last_kernel = span_is_kernel(span) ? fmax(last_kernel, span->end) : last_kernel;
    }
    double fetching = 0;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++)
        fetching += span_is_work(span) && span->start >= last_kernel && span->start <= stretch.to
                        ? span_duration(span)
                        : 0;
    return interval_within(
        (Interval){work.from, fetching > last_kernel - work.from ? work.to : last_kernel}, stretch);
}

Interval steady_stretch(const Timeline *timeline) {
    Progress progress = no_progress(timeline);
    bool *recurs = find_recurring(progress);
    Interval steady = {-INFINITY, INFINITY};
    for (int i = 0; timeline->spans[i].place == ON_HOST && isinf(steady.to); i++) {
        const Span *call = &timeline->spans[i];
        advance_to(&progress, i);
        if (is_early(&progress) && sets_up(timeline, call, recurs))
            steady.from = fmax(steady.from, call->end);
        else if (call->first_use && fmin(progress.count, progress.time) >= LATE)
            steady.to = progress.last_end; // a new kernel at the very end only sums up
    }
    free(recurs);
    steady = close_in(timeline, steady);
    return interval_length(steady) > 0 ? steady
                                       : close_in(timeline, (Interval){-INFINITY, INFINITY});
}
