#include "experiment/measure/point_samples.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"

// A call's cost follows the latency of the host's memory, which the machine's other work moves. It
// moves by about this much over times longer than a run, where no sampling can see it.
#define SLOW_DRIFT 0.03
enum { MOST_ROUNDS = 2000, BASELINE_ROUNDS = 3 };

static Estimate estimate_of(const double *values, int count) {
    double *sorted = duplicate(values, count, sizeof *values);
    Estimate estimate = estimate_median(sorted, count);
    free(sorted);
    return estimate;
}

double samples_wall(PointSamples *samples) {
    return samples_failed(samples) ? NAN
                                   : estimate_of(samples->process_walls, samples->processes).median;
}

// Keeping every round's timeline would cost too much, so only the most typical so far stays.
static void keep_if_typical(PointSamples *samples, Timeline *timeline) {
    double wall = samples_wall(samples);
    if (samples->typical.count == 0 ||
        fabs(timeline_wall(timeline) - wall) < fabs(timeline_wall(&samples->typical) - wall)) {
        Timeline replaced = samples->typical;
        samples->typical = *timeline;
        *timeline = replaced;
    }
}

void samples_enter_process(PointSamples *samples) {
    samples->rounds_here = 0;
    samples->spent_here_ns = 0;
}

void samples_add_round(PointSamples *samples, const Round *round, Timeline *timeline) {
    if (samples->rounds_here++ == 0)
        PUSH(samples->process_walls, samples->processes, NAN);
    double walls[ROUND_MOST_SAMPLES];
    for (int i = 0; i < round->count; i++) {
        walls[i] = round->readings[i].wall;
        Sample sample = {.round = samples->rounds,
                         .process = samples->processes - 1,
                         .reading = round->readings[i]};
        PUSH(samples->all, samples->sample_count, sample);
    }
    samples->each_round = grow(samples->each_round, (size_t)samples->rounds, sizeof *round);
    samples->each_round[samples->rounds] = *round;
    PUSH(samples->walls, samples->rounds, median(walls, round->count));
    samples->process_walls[samples->processes - 1] =
        estimate_of(samples->walls + samples->rounds - samples->rounds_here, samples->rounds_here)
            .median;
    samples->clock_error =
        samples->rounds == 1 ? round->clock_error : fmax(samples->clock_error, round->clock_error);
    if (samples->rounds == 1 || fabs(round->clock_change) > fabs(samples->clock_change))
        samples->clock_change = round->clock_change;
    outputs_add(&samples->outputs, round->outputs);
    keep_if_typical(samples, timeline);
}

bool samples_failed(const PointSamples *samples) {
    return !status_has_figures(samples->status);
}

static double precision_of(const PointSamples *samples) {
    return (double)samples->point.precision / (100 * PERCENT);
}

bool samples_are_settled(PointSamples *samples) {
    return estimate_is_within(estimate_of(samples->process_walls, samples->processes),
                              precision_of(samples));
}

static bool agree(const PointSamples *samples, double a, double b) {
    return fabs(a / b - 1) <= precision_of(samples);
}

// Two rounds that agree will do.
bool samples_can_be_baseline(PointSamples *samples) {
    if (samples_failed(samples) ||
        samples->rounds >= MIN(BASELINE_ROUNDS, samples->point.min_rounds))
        return true;
    return samples->rounds == 2 && agree(samples, samples->walls[0], samples->walls[1]);
}

bool samples_are_enough(PointSamples *samples) {
    if (samples_failed(samples) || samples->rounds >= MOST_ROUNDS)
        return true;
    return samples->rounds >= samples->point.min_rounds &&
           samples->processes >= least_processes(&samples->point) &&
           (samples->spent_ns >= samples->point.max_time || samples_are_settled(samples));
}

// A process takes its share of the least rounds. It then goes on until a round agrees with the one
// before, or its share of the time has passed.
bool samples_are_enough_here(PointSamples *samples) {
    const Point *point = &samples->point;
    int least = least_processes(point);
    if (samples_failed(samples) || samples->rounds >= MOST_ROUNDS)
        return true;
    if (samples->rounds_here == 0 ||
        samples->rounds < point->min_rounds * MIN(samples->processes, least) / least)
        return false;
    const double *last = &samples->walls[samples->rounds - 1];
    return point_is_cold(point) || samples->spent_here_ns >= point->max_time / least ||
           (samples->rounds > 1 && agree(samples, last[0], last[-1]));
}

static void add_sample_medians(const PointSamples *samples, Figures *figures) {
    int count = samples->sample_count;
    double *values = NEW(double, 4 * count);
    double *spans = values + count;
    double *peaks = spans + count;
    double *latencies = peaks + count;
    for (int i = 0; i < count; i++) {
        values[i] = samples->all[i].reading.submit;
        spans[i] = samples->all[i].reading.span;
        latencies[i] = samples->all[i].reading.latency;
        peaks[i] = samples->all[i].reading.peak;
    }
    figures->submit = median(values, count);
    figures->span = median(spans, count);
    figures->latency = samples->point.watch ? median(latencies, count) : NAN;
    figures->peak = (int)median(peaks, count);
    free(values);
}

// Over the rounds that have the figure, which is given as a member of the first.
static double median_over_rounds(const PointSamples *samples, const double *figure) {
    double *values = NEW(double, samples->rounds);
    int count = 0;
    for (int i = 0; i < samples->rounds; i++) {
        values[count] = *(const double *)((const char *)figure + (size_t)i * sizeof(Round));
        count += !isnan(values[count]);
    }
    double middle = median(values, count);
    free(values);
    return middle;
}

// The time that the driver's own code takes on the host, in a typical sample.
static double time_in_quick_calls(const Timeline *timeline) {
    double time = 0;
    for (int i = 0; i < timeline_call_count(timeline); i++) {
        const Span *call = &timeline->spans[i];
        if (call->start >= 0 && call->action != DO_CPU && span_duration(call) < SLOW_CALL_US)
            time += span_duration(call);
    }
    return time;
}

static Estimate wall_estimate(const PointSamples *samples) {
    Estimate wall = estimate_of(samples->process_walls, samples->processes);
    double drift = SLOW_DRIFT * fmin(wall.median, time_in_quick_calls(&samples->typical));
    return (Estimate){.median = wall.median, .low = wall.low - drift, .high = wall.high + drift};
}

Figures samples_figures(PointSamples *samples) {
    Figures figures = no_figures();
    if (samples_failed(samples))
        return figures;
    figures.wall = wall_estimate(samples);
    figures.event = median(samples->events, samples->event_rounds);
    figures.clock_error = samples->clock_error;
    figures.clock_change = samples->clock_change;
    figures.rounds = samples->rounds;
    figures.processes = samples->processes;
    figures.samples = samples->sample_count;
    add_sample_medians(samples, &figures);
    figures.build = median_over_rounds(samples, &samples->each_round->build);
    for (int i = 0; i < MOST_OWN_FIGURES; i++)
        figures.own.of[i] = median_over_rounds(samples, &samples->each_round->own.of[i]);
    return figures;
}

void samples_free(PointSamples *samples) {
    free(samples->all);
    free(samples->walls);
    free(samples->process_walls);
    free(samples->each_round);
    timeline_free(&samples->typical);
}
