#include "results/row.h"

#include <math.h>

#include "base/clock.h"
#include "experiment/config/chunks.h"
#include "experiment/config/kinds.h"
#include "experiment/figures/own_figures.h"

const char *const source_names[] = {"measured", "predicted", "traced", NULL};

static const Verdict no_verdict = {
    .limit = (Limit)NONE,
    .second = (Limit)NONE,
    .detail = DETAIL_NONE,
    .ideal = NAN,
    .lost = NAN,
    .launching = NAN,
    .parts = {NAN, NAN, NAN, NAN, NAN},
};

const char *row_absence(const Row *row) {
    if (row->broken_law != LAW_NONE)
        return "(breaks a law)";
    return row_has_figures(row) ? "" : row->status == STATUS_SKIPPED ? "(skipped)" : "(failed)";
}

double ideal_speedup(const Row *row) {
    return fmin((double)row->point.streams, fmax(1, row->figures.serial / row->verdict.ideal));
}

Row blank_row(int number, const Point *point, Source source, const Device *device) {
    Row row = {.number = number,
               .point = *point,
               .source = source,
               .broken_law = LAW_NONE,
               .figures = no_figures(),
               .speedup = NAN,
               .verdict = no_verdict,
               .predicted = NAN};
    SET_TEXT(row.device, "%s", device->name);
    return row;
}

static void add_timeline_figures(Figures *figures, const Timeline *timeline, const Device *device) {
    const Span *first = NULL;
    double uploaded = 0;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        first = span_is_kernel(span) && (!first || span->start < first->start) ? span : first;
        uploaded += span_is_work(span) && span->action == DO_H2D ? (double)span->bytes : 0;
    }
    figures->throughput = uploaded > 0 ? uploaded / figures->wall.median / 1e3 : NAN;
    if (!first)
        return;
    figures->started = first->start;
    figures->registers = first->footprint.registers;
    figures->occupancy = 100.0 * first->blocks_per_sm *
                         (double)block_need(device, first->footprint, SM_THREADS) /
                         device->threads_per_sm;
}

// The timeline is one sample near the median, and work is timed alone at yet another moment.
static void fit_to_median(Verdict *verdict, double median, const Timeline *timeline) {
    verdict->ideal = fmin(verdict->ideal, median);
    verdict->launching *= median / timeline_wall(timeline);
    for (Part part = 0; part < PART_COUNT; part++)
        verdict->parts[part] *= median / timeline_wall(timeline);
}

Row row_from(int number, const Point *point, const Outcome *outcome, const Executor *executor) {
    const Figures *figures = &outcome->figures;
    Row row = blank_row(number, point, executor->source, &executor->device);
    row.status = outcome->status;
    row.note = outcome->note;
    row.figures = *figures;
    row.speedup = figures->serial / figures->wall.median;
    if (!row_has_figures(&row))
        return row;
    double *of = row.figures.own.of;
    if (outcome->timeline->count > 0)
        add_timeline_figures(&row.figures, outcome->timeline, &executor->device);
    if (is_own_pipeline(point)) // its timeline gives every chunk the size of the largest
        row.figures.throughput = (double)pipeline_bytes(point) / figures->wall.median / 1e3;
    if (point->kind == KIND_BLOCKING)
        of[BLOCKING_BEHAVIOUR] =
            behaviour_of((Behind){figures->wall.median, ns_to_us(point->work.length)},
                         (Behind){of[BLOCKING_BEHIND_LONG], of[BLOCKING_LONG_LENGTH]});
    if (point->kind == KIND_SIDE_BY_SIDE)
        row.figures.own = side_by_side_figures(outcome->timeline);
    if (kinds[point->kind].judged)
        row.verdict = judge(outcome->timeline, &executor->device, control_stream(point->watch));
    laws_check(&row, outcome);
    if (kinds[point->kind].judged && row_has_figures(&row))
        fit_to_median(&row.verdict, figures->wall.median, outcome->timeline);
    return row;
}
