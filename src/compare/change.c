#include "compare/change.h"

#include <math.h>

#include "experiment/config/kinds.h"

// An interval says what the next run will give. On another day or host, the part of the time that
// is not the device's own work moves further, by up to this share of itself or this many
// microseconds.
#define OVERHEAD_DRIFT 0.12
#define LEAST_DRIFT_US 4.0
#define LEAST_LATENCY_DRIFT_US 1.0 // its samples are from many processes already

static double drift_of(const Row *row) {
    double wall = row->figures.wall.median;
    double overhead = wall - fmax(0, row->verdict.ideal);
    double least = kinds[row->point.kind].fresh_process ? LEAST_LATENCY_DRIFT_US : LEAST_DRIFT_US;
    return row->source == SOURCE_PREDICTED ? 0 : fmax(least, OVERHEAD_DRIFT * overhead);
}

// A prediction's range is the model's error. It is no noise: the same point always gets the same.
static Estimate noise_in(const Row *row) {
    Estimate wall = row->figures.wall;
    return row->source == SOURCE_PREDICTED ? (Estimate){wall.median, NAN, NAN} : wall;
}

// How far the interval reaches toward the other run's median.
static double reach_toward(Estimate own, Estimate other) {
    return fmax(0, other.median > own.median ? own.high - own.median : own.median - own.low);
}

Change change_between(const Row *before, const Row *after) {
    if (!row_has_figures(before) || !row_has_figures(after))
        return (Change){NAN, NAN, .broke = row_has_figures(before)};
    Estimate a = noise_in(before);
    Estimate b = noise_in(after);
    double drift = drift_of(before->source == SOURCE_PREDICTED ? after : before);
    return (Change){b.median / a.median,
                    .noise = (reach_toward(a, b) + reach_toward(b, a) + drift) / a.median};
}

bool change_is_real(Change change) {
    return fabs(change.ratio - 1) > change.noise;
}

bool change_is_regression(Change change, double threshold) {
    return change.broke || change.ratio - 1 > fmax(threshold, change.noise);
}
