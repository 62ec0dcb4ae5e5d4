// The laws that every result obeys, whatever the GPU. A row that breaks one is wrong somewhere, so
// it fails, keeps its figures for a reader to look into, and says which law it broke.
#include "results/row.h"

#include <math.h>

#include "base/alloc.h"
#include "experiment/config/build.h"
#include "experiment/config/kinds.h"
#include "experiment/config/launch.h"
#include "experiment/figures/own_figures.h"
#include "experiment/readings/infer.h"
#include "plan/layout.h"

// Two times that a law compares are taken at different moments or on different clocks. A short run
// moves in steps of 8 us, and CUPTI's clock has been seen 20 us off the host's.
#define LEEWAY 0.1
#define LEEWAY_US 40.0
#define ROUNDING 1e-6

const char *const law_names[] = {"plan", "order", "least-time", "parts", "agreement", NULL};
ONE_ROW_EACH(law_names, LAW_COUNT);

// A time that is missing is under no other.
static bool is_under(double time, double least) {
    return time < (1 - LEEWAY) * least - LEEWAY_US;
}

// A sum, as threads make their calls in no fixed order.
static uint64_t digest_of(const Timeline *timeline) {
    uint64_t digest = 0;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        int grid = kernel_is_own(span->kernel) ? 0 : span->grid; // a host function chooses its own
        int64_t facts[] = {span->place,  span->action,     span->stream, span->stream_kind,
                           span->worker, span->thread,     span->kernel, grid,
                           span->bytes,  span->host_memory};
        digest += key_of_bytes(facts, sizeof facts);
    }
    return digest;
}

static bool holds_the_plan(const Timeline *timeline, const Point *point) {
    Plan plan = plan_build(point);
    OpTimes *no_times = NEW(OpTimes, plan.op_count);
    Timeline asked = layout_timeline(&plan, &(AloneTimes){0}, no_times);
    bool same = digest_of(&asked) == digest_of(timeline);
    timeline_free(&asked);
    free(no_times);
    plan_free(&plan);
    return same;
}

// Each law fails, saying how, on a row that breaks it.
typedef bool Check(const Row *row, const Outcome *outcome, Error *breach);

static bool ran_what_was_asked(const Row *row, const Outcome *outcome, Error *breach) {
    if (kinds[row->point.kind].planned && !holds_the_plan(outcome->timeline, &row->point))
        return FAIL(breach, "its timeline does not hold the work that was asked for");
    for (Reference reference = 0; reference < REFERENCE_COUNT; reference++) {
        Point asked;
        if (outcome->references[reference] && reference_point(&row->point, reference, &asked) &&
            !holds_the_plan(outcome->references[reference], &asked))
            return FAIL(breach, "the run that stands for %s did other work",
                        reference_names[reference]);
    }
    return true;
}

static bool keeps_order(const Row *row, const Outcome *outcome, Error *breach) {
    Estimate wall = row->figures.wall;
    if (!(wall.median > 0) || wall.low > wall.median || wall.high < wall.median)
        return FAIL(breach, "its wall time is not a time inside its own interval");
    const Timeline *timeline = outcome->timeline;
    double end = timeline->count > 0 ? timeline_wall(timeline) : NAN;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        if (!span_is_kernel(span))
            continue;
        if (timeline->spans[span->call].start - span->start > LEEWAY * end + LEEWAY_US)
            return FAIL(breach, "a kernel started before the call that launched it");
        if (span->end < span->start)
            return FAIL(breach, "a kernel ended before it started");
        if (is_under(end, span->end))
            return FAIL(breach, "a kernel ended after the host had its result");
    }
    return true;
}

static bool takes_at_least(double wall, double least, const char *what, Error *breach) {
    return !is_under(wall, least) || FAIL(breach, "its wall time of %s is under %s, %s",
                                          about_time(wall).text, what, about_time(least).text);
}

// The bound's copies were timed at other moments, when the link may have been slower. The user's
// kernel can be quicker in chunks than in one piece, so there only the copies count.
static bool respects_its_bound(const Row *row, Error *breach) {
    double wall = row->figures.wall.median;
    int least = has_own_work(&row->point) ? PIPELINE_COPIES : PIPELINE_BOUND;
    double bound = row->point.kind == KIND_PIPELINE ? own_figure(row, least) : NAN;
    return wall >= FASTEST_LINK * bound || takes_at_least(wall, bound, "its bound", breach);
}

// A clock that has risen since then has a warning of its own. The user's kernel may do less work
// beside other steps than it did alone.
static double least_kernel_time(const Row *row) {
    if (has_own_work(&row->point))
        return NAN;
    return row->figures.kernel / (1 + fmax(0, row->figures.clock_change) / 100);
}

static bool takes_its_least_time(const Row *row, const Outcome *outcome, Error *breach) {
    double wall = row->figures.wall.median;
    if (row->point.kind == KIND_LOOP)
        return takes_at_least(wall, own_figure(row, LOOP_PASS_WORK) * (double)row->point.passes,
                              "the work of its passes", breach);
    return respects_its_bound(row, breach) &&
           takes_at_least(wall, least_kernel_time(row), "one kernel's time alone", breach) &&
           (!kinds[row->point.kind].judged ||
            takes_at_least(timeline_wall(outcome->timeline), row->verdict.ideal, "its ideal time",
                           breach));
}

static bool adds_up(const Row *row, const Outcome *outcome, Error *breach) {
    if (!kinds[row->point.kind].judged)
        return true;
    double wall = timeline_wall(outcome->timeline);
    double sum = 0;
    for (Part part = 0; part < PART_COUNT; part++)
        sum += fabs(row->verdict.parts[part]);
    return fabs(sum - wall) <= ROUNDING * wall ||
           FAIL(breach, "its parts add up to %s, and its wall time is %s", about_time(sum).text,
                about_time(wall).text);
}

// Behind a gate, the work is issued before the wall time starts.
static bool agrees_with_itself(const Row *row, const Outcome *outcome, Error *breach) {
    (void)outcome;
    const Figures *figures = &row->figures;
    Point serial;
    if (reference_point(&row->point, REFERENCE_SERIAL, &serial) &&
        points_do_the_same(&row->point, &serial) && fabs(row->speedup - 1) > ROUNDING)
        return FAIL(breach, "it is its own serial baseline, yet has a speed-up of %.2f",
                    row->speedup);
    if (!launch_of(&row->point)->gated && figures->submit > (1 + ROUNDING) * figures->wall.median)
        return FAIL(breach, "issuing its work took %s, which is over its wall time of %s",
                    about_time(figures->submit).text, about_time(figures->wall.median).text);
    return true;
}

static void condemn(Row *row, Law law, const Error *breach) {
    row->status = STATUS_FAILED;
    row->broken_law = law;
    row->note = *breach;
}

void laws_check(Row *row, const Outcome *outcome) {
    static Check *const checks[LAW_COUNT] = {
        [LAW_PLAN] = ran_what_was_asked,         [LAW_ORDER] = keeps_order,
        [LAW_LEAST_TIME] = takes_its_least_time, [LAW_PARTS] = adds_up,
        [LAW_AGREEMENT] = agrees_with_itself,
    };
    Error breach;
    for (Law law = 0; law < LAW_COUNT && row_has_figures(row); law++)
        if (!checks[law](row, outcome, &breach))
            condemn(row, law, &breach);
}

void laws_check_stored(Row *row) {
    Error breach;
    if (row_has_figures(row) && !respects_its_bound(row, &breach))
        condemn(row, LAW_LEAST_TIME, &breach);
}
