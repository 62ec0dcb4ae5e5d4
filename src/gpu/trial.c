#include "gpu/trial.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"

enum { MOST_ROUNDS = 2000, BASELINE_ROUNDS = 3 };

double trial_wall(Trial *trial) {
    return trial_is_broken(trial) ? NAN : median(trial->walls, trial->rounds);
}

// Keeping every round's timeline would cost too much, so only the most typical so far stays.
static void keep_if_typical(Trial *trial, Timeline *timeline) {
    double wall = trial_wall(trial);
    if (trial->typical.count == 0 ||
        fabs(timeline_wall(timeline) - wall) < fabs(timeline_wall(&trial->typical) - wall)) {
        Timeline replaced = trial->typical;
        trial->typical = *timeline;
        *timeline = replaced;
    }
}

void trial_add_round(Trial *trial, const Round *round, Timeline *timeline) {
    double walls[ROUND_MOST_SAMPLES];
    for (int i = 0; i < round->count; i++) {
        walls[i] = round->readings[i].wall;
        PUSH(trial->samples, trial->sample_count, ((Sample){trial->rounds, round->readings[i]}));
    }
    trial->metrics = grow(trial->metrics, (size_t)trial->rounds, sizeof *trial->metrics);
    trial->metrics[trial->rounds] = round->metrics;
    PUSH(trial->walls, trial->rounds, median(walls, round->count));
    trial->clock_error =
        trial->rounds == 1 ? round->clock_error : fmax(trial->clock_error, round->clock_error);
    if (trial->rounds == 1 || fabs(round->clock_change) > fabs(trial->clock_change))
        trial->clock_change = round->clock_change;
    keep_if_typical(trial, timeline);
}

bool trial_is_broken(const Trial *trial) {
    return !status_has_figures(trial->status);
}

static double precision_of(const Trial *trial) {
    return (double)trial->point.precision / (100 * PERCENT);
}

bool trial_is_settled(Trial *trial) {
    return estimate_is_within(estimate_median(trial->walls, trial->rounds), precision_of(trial));
}

// A serial baseline can take n times as long as its point, so two rounds that agree will do.
bool trial_can_be_baseline(Trial *trial) {
    if (trial_is_broken(trial) || trial->rounds >= MIN(BASELINE_ROUNDS, trial->point.min_rounds))
        return true;
    return trial->rounds == 2 && fabs(trial->walls[0] / trial->walls[1] - 1) <= precision_of(trial);
}

bool trial_has_enough(Trial *trial) {
    if (trial_is_broken(trial) || trial->rounds >= MOST_ROUNDS)
        return true;
    return trial->rounds >= trial->point.min_rounds &&
           (trial->spent_ns >= trial->point.max_time || trial_is_settled(trial));
}

static void add_sample_medians(const Trial *trial, Figures *figures) {
    int count = trial->sample_count;
    double *values = NEW(double, 3 * count);
    double *spans = values + count;
    double *peaks = spans + count;
    for (int i = 0; i < count; i++) {
        values[i] = trial->samples[i].reading.submit;
        spans[i] = trial->samples[i].reading.span;
        peaks[i] = trial->samples[i].reading.peak;
    }
    figures->submit = median(values, count);
    figures->span = median(spans, count);
    figures->peak = (int)median(peaks, count);
    free(values);
}

// Over the rounds that have the figure.
static double median_metric(const Trial *trial, Metric metric) {
    double *values = NEW(double, trial->rounds);
    int count = 0;
    for (int i = 0; i < trial->rounds; i++)
        if (!isnan(trial->metrics[i].of[metric]))
            values[count++] = trial->metrics[i].of[metric];
    double middle = median(values, count);
    free(values);
    return middle;
}

Figures trial_figures(Trial *trial) {
    Figures figures = no_figures();
    if (trial_is_broken(trial))
        return figures;
    figures.wall = estimate_median(trial->walls, trial->rounds);
    figures.event = median(trial->events, trial->event_rounds);
    figures.clock_error = trial->clock_error;
    figures.clock_change = trial->clock_change;
    figures.rounds = trial->rounds;
    figures.samples = trial->sample_count;
    add_sample_medians(trial, &figures);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        figures.metrics.of[metric] = median_metric(trial, metric);
    return figures;
}

void trial_free(Trial *trial) {
    free(trial->samples);
    free(trial->walls);
    free(trial->metrics);
    timeline_free(&trial->typical);
}
