#include "cli/run/run.h"

#include "base/alloc.h"
#include "experiment/config/build.h"
#include "experiment/config/edit.h"
#include "experiment/predict/predictor.h"
#include "results/store.h"

typedef struct {
    Run *run;
    Point points[BATCH_POINTS];
    int numbers[BATCH_POINTS];
    int count;
    double round_us;
    int processes; // that the batch under way has had
} Pending;

bool config_is_runnable(const Config *config, Error *error) {
    for (int i = 0; i < config->experiment_count; i++) {
        const Experiment *experiment = &config->experiments[i];
        bool possible = false;
        for (int index = 0; !possible && index < experiment->point_count; index++) {
            Point point = experiment_point(experiment, index);
            possible = plan_is_possible(&point, error);
        }
        if (!possible) {
            experiment_locate(config, experiment, error);
            return false;
        }
    }
    return true;
}

static bool save(Run *run, int number, const Point *point, const Outcome *outcome, Error *error) {
    Row row = row_from(number, point, outcome, run->executor);
    if (run->beside && row_has_figures(&row))
        row.predicted = predicted_wall(point, run->beside);
    progress_show("%d of %d point%s", ++run->finished, run->config->point_count,
                  plural(run->config->point_count));
    return store_row(run->folder, &row, outcome, error);
}

static bool deliver(void *context, int index, const Outcome *outcome, Error *error) {
    Pending *pending = context;
    return save(pending->run, pending->numbers[index], &pending->points[index], outcome, error);
}

static void show_process(void *context) {
    Pending *pending = context;
    progress_show("%d of %d point%s; sampling more in process %d", pending->run->finished,
                  pending->run->config->point_count, plural(pending->run->config->point_count),
                  ++pending->processes);
}

static bool run_pending(Pending *pending, Error *error) {
    Executor *executor = pending->run->executor;
    Batch batch = {pending->points, pending->count, .deliver = deliver, .context = pending,
                   .on_new_process = show_process};
    pending->processes = 1;
    pending->count = 0;
    pending->round_us = 0;
    return batch.count == 0 || executor->run(executor, &batch, error);
}

static bool has_room_for(const Pending *pending, const Point *point) {
    return pending->count < BATCH_POINTS && pending->round_us < BATCH_ROUND_US &&
           points_can_share_a_batch(&pending->points[0], point);
}

static bool add_point(Pending *pending, int number, const Point *point, Error *error) {
    Outcome skipped = {.status = STATUS_SKIPPED, .figures = no_figures()};
    if (!plan_is_possible(point, &skipped.note))
        return save(pending->run, number, point, &skipped, error);
    if (!has_room_for(pending, point) && !run_pending(pending, error))
        return false;
    pending->numbers[pending->count] = number;
    pending->points[pending->count++] = *point;
    pending->round_us += rough_serial_us(point);
    return true;
}

static bool run_points(Run *run, Error *error) {
    const Config *config = run->config;
    Pending *pending = NEW(Pending, 1);
    pending->run = run;
    bool ok = true;
    for (int i = 0, number = 1; ok && i < config->experiment_count; i++)
        for (int index = 0; ok && index < config->experiments[i].point_count; index++) {
            Point stated = experiment_point(&config->experiments[i], index);
            Point point = with_sms(&stated, run->executor->device.sms);
            ok = add_point(pending, number++, &point, error);
        }
    ok = ok && run_pending(pending, error);
    free(pending);
    return ok;
}

bool run_config(Run *run, Error *error) {
    progress_show("0 of %d point%s", run->config->point_count, plural(run->config->point_count));
    bool ok = run_points(run, error);
    Results results = {0};
    ok = ok && results_read(&results, run->folder, error) && store_in_order(&results, error) &&
         rerun_cures(run, &results, error);
    results_free(&results);
    progress_clear();
    return ok;
}
