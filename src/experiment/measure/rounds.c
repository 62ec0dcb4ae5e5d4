#include "experiment/measure/rounds.h"

#include "base/alloc.h"

static bool is_busy(const Reading *reading, double limit) {
    return reading->probe > limit;
}

bool round_is_quiet(const Round *round, double limit) {
    int busy = 0;
    for (int i = 0; i < round->count; i++)
        busy += is_busy(&round->readings[i], limit);
    return 2 * busy < round->count;
}

int rounds_quiet_count(Rounds rounds, double limit) {
    int count = 0;
    for (int i = 0; i < rounds.count; i++)
        count += round_is_quiet(&rounds.at[i], limit);
    return count;
}

// Gives one figure of a reading.
typedef double Getter(const Reading *reading);

static double wall_of(const Reading *reading) {
    return reading->wall;
}

static double submit_of(const Reading *reading) {
    return reading->submit;
}

static double span_of(const Reading *reading) {
    return reading->span;
}

static double latency_of(const Reading *reading) {
    return reading->latency;
}

static double peak_of(const Reading *reading) {
    return reading->peak;
}

static double quiet_median(const Round *round, double limit, Getter *get) {
    double values[ROUND_MOST_SAMPLES];
    int count = 0;
    for (int i = 0; i < round->count; i++)
        if (!is_busy(&round->readings[i], limit))
            values[count++] = get(&round->readings[i]);
    return median(values, count);
}

static Estimate estimate_of(Rounds rounds, double limit, Getter *get) {
    double *values = NEW(double, rounds.count);
    int count = 0;
    for (int i = 0; i < rounds.count; i++)
        if (round_is_quiet(&rounds.at[i], limit))
            values[count++] = quiet_median(&rounds.at[i], limit, get);
    Estimate estimate = estimate_median(values, count);
    free(values);
    return estimate;
}

Estimate rounds_wall(Rounds rounds, double limit) {
    return estimate_of(rounds, limit, wall_of);
}

int rounds_process_walls(Rounds rounds, double limit, double *walls) {
    int count = 0;
    for (int first = 0, end = 0; first < rounds.count; first = end) {
        while (end < rounds.count && rounds.at[end].process == rounds.at[first].process)
            end++;
        double wall = rounds_wall((Rounds){rounds.at + first, end - first}, limit).median;
        if (!isnan(wall))
            walls[count++] = wall;
    }
    return count;
}

// Of a figure that a round has once, at this offset in it. A round may lack it.
static double median_of_figure(Rounds rounds, double limit, size_t offset) {
    double *values = NEW(double, rounds.count);
    int count = 0;
    for (int i = 0; i < rounds.count; i++) {
        values[count] = *(const double *)((const char *)&rounds.at[i] + offset);
        count += !isnan(values[count]) && round_is_quiet(&rounds.at[i], limit);
    }
    double middle = median(values, count);
    free(values);
    return middle;
}

// All come from the same samples in the same way, so they keep the order that they have in each.
void rounds_fill_figures(Rounds rounds, double limit, Figures *figures) {
    figures->submit = estimate_of(rounds, limit, submit_of).median;
    figures->span = estimate_of(rounds, limit, span_of).median;
    figures->latency = estimate_of(rounds, limit, latency_of).median;
    figures->peak = (int)estimate_of(rounds, limit, peak_of).median;
    figures->build = median_of_figure(rounds, limit, offsetof(Round, build));
    for (int i = 0; i < MOST_OWN_FIGURES; i++)
        figures->own.of[i] =
            median_of_figure(rounds, limit, offsetof(Round, own.of) + (size_t)i * sizeof(double));
}

Sample *rounds_samples(Rounds rounds, double limit, int *count) {
    Sample *samples = NEW(Sample, rounds.count * ROUND_MOST_SAMPLES);
    *count = 0;
    for (int i = 0; i < rounds.count; i++) {
        const Round *round = &rounds.at[i];
        for (const Reading *reading = round->readings; reading < round->readings + round->count;
             reading++)
            samples[(*count)++] = (Sample){i, round->process, *reading,
                                           isnan(reading->probe) ? NONE : is_busy(reading, limit)};
    }
    return samples;
}
