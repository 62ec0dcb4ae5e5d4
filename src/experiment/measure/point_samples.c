#include "experiment/measure/point_samples.h"

#include <assert.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "core_probe.h"
#include "plan/blocking.h"

enum { MOST_ROUNDS = 2000, BASELINE_ROUNDS = 3 };
// For work that minds the core. Its quiet rounds still differ by about 4%, and an interval from
// fewer would often be narrow by chance.
enum { QUIET_ROUNDS = 15, QUIET_BASELINE_ROUNDS = 6, QUIET_EVENT_ROUNDS = 3 };

// The host's time in calls that wait for nothing, which is the driver's own code.
static double issuing_time(const Timeline *timeline) {
    double time = 0;
    for (int i = 0; i < timeline_call_count(timeline); i++) {
        const Span *call = &timeline->spans[i];
        if (call->start >= 0 && call->action != DO_CPU &&
            host_wait_of(call->action, call->host_memory, call->bytes) == WAITS_FOR_NOTHING)
            time += span_duration(call);
    }
    return time;
}

// Keeping every round's timeline would cost too much, so only the most typical so far stays.
static void keep_if_typical(PointSamples *samples, Timeline *timeline) {
    double wall = samples->wall.median;
    if (samples->typical.count == 0 ||
        fabs(timeline_wall(timeline) - wall) < fabs(timeline_wall(&samples->typical) - wall)) {
        Timeline replaced = samples->typical;
        samples->typical = *timeline;
        *timeline = replaced;
    }
}

void samples_add_round(PointSamples *samples, const Round *round, Timeline *timeline) {
    Rounds *rounds = &samples->rounds;
    samples->processes += samples->rounds_here++ == 0;
    PUSH(rounds->at, rounds->count, *round);
    rounds->at[rounds->count - 1].process = samples->processes - 1;
    bool is_first = rounds->count == 1;
    samples->clock_error =
        is_first ? round->clock_error : fmax(samples->clock_error, round->clock_error);
    if (is_first || fabs(round->clock_change) > fabs(samples->clock_change))
        samples->clock_change = round->clock_change;
    if (is_first && timeline->count > 0 && !point_is_cold(&samples->point))
        samples->minds_core = issuing_time(timeline) >= ISSUING_SHARE * timeline_wall(timeline);
    outputs_add(&samples->outputs, round->outputs);
    samples_judge(samples, samples->busy_limit);
    keep_if_typical(samples, timeline);
}

// Busy samples count where the core does not matter, and where there are no others.
static double limit_for(const PointSamples *samples, Rounds rounds) {
    return samples->minds_core && rounds_quiet_count(rounds, samples->busy_limit) > 0
               ? samples->busy_limit
               : INFINITY;
}

void samples_judge(PointSamples *samples, double busy_limit) {
    Rounds rounds = samples->rounds;
    samples->busy_limit = busy_limit;
    samples->quiet_rounds =
        samples->minds_core ? rounds_quiet_count(rounds, busy_limit) : rounds.count;
    samples->wall = rounds_wall(rounds, limit_for(samples, rounds));
}

bool samples_failed(const PointSamples *samples) {
    return !status_has_figures(samples->status);
}

static double precision_of(const PointSamples *samples) {
    return (double)samples->point.precision / (100 * PERCENT);
}

bool samples_are_settled(const PointSamples *samples) {
    return samples->quiet_rounds > 0 && estimate_is_within(samples->wall, precision_of(samples));
}

// How much of the sampling is due by the end of this process. It is over 1 past the last.
static double share_due(const PointSamples *samples, int process, int most_processes) {
    return (double)process / (double)MIN(most_processes, samples->point.min_rounds);
}

static bool has_time(const PointSamples *samples, double share) {
    return (double)samples->spent_ns < share * (double)samples->point.max_time &&
           samples->rounds.count < share * MOST_ROUNDS;
}

// An interval narrows with the square root of the rounds, which says how wide it may still be.
static bool is_on_course(const PointSamples *samples, double share) {
    if (samples->minds_core && samples->quiet_rounds < share * QUIET_ROUNDS)
        return false;
    if (isnan(samples->wall.low))
        return share < 1;
    return estimate_is_within(samples->wall, precision_of(samples) / sqrt(share));
}

bool point_needs_round(const PointSamples *samples, int process, int most_processes) {
    int64_t min_rounds = samples->point.min_rounds;
    if (samples_failed(samples))
        return false;
    if (point_is_cold(&samples->point)) // each of its rounds has a process of its own
        return samples->rounds_here == 0 && (samples->rounds.count < min_rounds ||
                                             (has_time(samples, 1) && !is_on_course(samples, 1)));
    double share = share_due(samples, process, most_processes);
    if (share > 1)
        return false;
    return samples->rounds_here == 0 || samples->rounds.count < share * (double)min_rounds ||
           (has_time(samples, share) && !is_on_course(samples, share));
}

static bool agree(double a, double b) {
    return fabs(a / b - 1) <= 0.01;
}

// The user's kernel needs a second sample, to tell whether its output repeats.
static bool agrees_with_times_alone(const PointSamples *samples) {
    const Timeline *timeline = &samples->typical;
    double alone = 0;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++)
        alone += span_is_kernel(span) && !kernel_is_own(span->kernel) ? span->alone : 0;
    return agree(alone, samples->wall.median);
}

// A serial baseline can take n times as long as its point, so two figures that agree will do.
static bool is_confirmed(const PointSamples *samples) {
    Rounds rounds = samples->rounds;
    if (rounds.count == 1)
        return agrees_with_times_alone(samples);
    return rounds.count == 2 && agree(rounds_wall((Rounds){rounds.at, 1}, INFINITY).median,
                                      rounds_wall((Rounds){rounds.at + 1, 1}, INFINITY).median);
}

bool baseline_needs_round(const PointSamples *samples, int process, int most_processes) {
    double share = share_due(samples, process, most_processes);
    if (samples_failed(samples) || share > 1)
        return false;
    if (samples->minds_core)
        return samples->rounds_here == 0 ||
               (has_time(samples, share * QUIET_BASELINE_ROUNDS / QUIET_ROUNDS) &&
                samples->quiet_rounds < share * QUIET_BASELINE_ROUNDS);
    return samples->rounds.count <
               share * (double)MIN(BASELINE_ROUNDS, samples->point.min_rounds) &&
           !is_confirmed(samples);
}

// A core that was quiet for the last round mostly is for the next.
bool point_needs_event_round(const PointSamples *samples) {
    if (!kinds[samples->point.kind].times_events || samples_failed(samples))
        return false;
    const Round *last = &samples->rounds.at[samples->rounds.count - 1];
    return samples->event_rounds.count == 0 ||
           (samples->minds_core && round_is_quiet(last, samples->busy_limit) &&
            rounds_quiet_count(samples->event_rounds, samples->busy_limit) < QUIET_EVENT_ROUNDS);
}

// How far the mean of so many processes may be from that of all, by Student's t.
static double margin_of_processes(const double walls[USUAL_PROCESSES]) {
    static_assert(USUAL_PROCESSES == 3, "t is for two degrees of freedom");
    const double t = 4.303;
    double mean = (walls[0] + walls[1] + walls[2]) / 3;
    double squares = pow(walls[0] - mean, 2) + pow(walls[1] - mean, 2) + pow(walls[2] - mean, 2);
    return t * sqrt(squares / 2 / 3);
}

static Estimate widened(Estimate estimate, double low, double high) {
    return (Estimate){estimate.median, fmin(fmin(estimate.low, low), estimate.median),
                      fmax(fmax(estimate.high, high), estimate.median)};
}

// A launch's cost drifts even on a quiet core, which only the processes' disagreement shows. With
// too few quiet rounds for an interval, that of all the rounds stands in.
static Estimate wall_estimate(const PointSamples *samples) {
    Estimate wall = samples->wall;
    if (isnan(wall.low)) {
        Estimate of_all = rounds_wall(samples->rounds, INFINITY);
        return isnan(of_all.low) ? wall : widened(wall, of_all.low, of_all.high);
    }
    double walls[USUAL_PROCESSES];
    if (!samples->minds_core ||
        rounds_process_walls(samples->rounds, samples->busy_limit, walls) < USUAL_PROCESSES)
        return wall;
    double margin = margin_of_processes(walls);
    return widened(wall, fmax(0, wall.median - margin), wall.median + margin);
}

static void add_busy_figures(const Sample *all, int count, Figures *figures) {
    double *walls = NEW(double, count);
    int busy = 0;
    for (int i = 0; i < count; i++)
        if (all[i].busy == 1)
            walls[busy++] = all[i].reading.wall;
    figures->busy_percent = all->busy == NONE ? NAN : 100.0 * busy / count;
    figures->busy_wall = median(walls, busy);
    free(walls);
}

Figures samples_figures(const PointSamples *samples, const Sample *all, int count) {
    Figures figures = no_figures();
    if (samples_failed(samples))
        return figures;
    Rounds events = samples->event_rounds;
    figures.wall = wall_estimate(samples);
    figures.event = rounds_wall(events, limit_for(samples, events)).median;
    figures.clock_error = samples->clock_error;
    figures.clock_change = samples->clock_change;
    figures.rounds = samples->rounds.count;
    figures.processes = samples->processes;
    figures.samples = count;
    rounds_fill_figures(samples->rounds, limit_for(samples, samples->rounds), &figures);
    add_busy_figures(all, count, &figures);
    return figures;
}

void samples_free(PointSamples *samples) {
    free(samples->rounds.at);
    free(samples->event_rounds.at);
    timeline_free(&samples->typical);
}
