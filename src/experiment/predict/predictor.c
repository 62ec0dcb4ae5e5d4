#include "experiment/predict/predictor.h"

#include <math.h>

#include "base/alloc.h"
#include "base/interrupt.h"
#include "experiment/config/controls.h"

typedef struct {
    Executor executor;
    Profile profile;
} Model;

// No events or samples: the model has no noise, and invents none.
static Figures figures_of(const Timeline *timeline, int watched) {
    Reading reading = timeline_reading(timeline, watched);
    Figures figures = no_figures();
    figures.wall.median = reading.wall;
    figures.submit = reading.submit;
    figures.span = reading.span;
    figures.peak = reading.peak;
    figures.latency = reading.latency;
    for (int i = timeline->count - 1; i >= 0; i--)
        figures.kernel =
            span_is_kernel(&timeline->spans[i]) ? timeline->spans[i].alone : figures.kernel;
    return figures;
}

static void add_references(Figures *figures, const Point *point, const Profile *profile) {
    double walls[REFERENCE_COUNT];
    for (Reference reference = 0; reference < REFERENCE_COUNT; reference++) {
        Point other;
        walls[reference] =
            reference_point(point, reference, &other) ? predicted_wall(&other, profile) : NAN;
    }
    figures_compare(figures, walls);
}

static bool predict(const Profile *profile, const Batch *batch, int index, Error *error) {
    Timeline timeline = {0};
    Outcome outcome = {STATUS_SKIPPED, .figures = no_figures(), .timeline = &timeline};
    Point point = batch->points[index];
    if (simulate(&point, profile, &timeline, &outcome.note)) {
        outcome.status = STATUS_OK;
        outcome.figures = figures_of(&timeline, control_stream(point.watch));
        outcome.figures.wall = predicted_range(&point, profile, outcome.figures.wall.median);
        if (!batch->wall_only)
            add_references(&outcome.figures, &point, profile);
    }
    bool ok = batch->deliver(batch->context, index, &outcome, error);
    timeline_free(&timeline);
    return ok;
}

static bool model_run(Executor *executor, const Batch *batch, Error *error) {
    bool ok = true;
    for (int i = 0; ok && i < batch->count; i++)
        ok = interrupted() ? FAIL(error, "interrupted")
                           : predict(&((Model *)executor)->profile, batch, i, error);
    return ok;
}

static void model_close(Executor *executor) {
    free(executor);
}

Executor *model_open(const Profile *profile) {
    Model *model = NEW(Model, 1);
    *model = (Model){{SOURCE_PREDICTED, profile->device, model_run, model_close}, *profile};
    return &model->executor;
}
