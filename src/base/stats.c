#include "base/stats.h"

#include <math.h>

#include "base/alloc.h"

static int compare_values(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_values(double *values, int count) {
    if (count > 1)
        qsort(values, (size_t)count, sizeof *values, compare_values);
}

double median(double *values, int count) {
    sort_values(values, count);
    return count > 0 ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

// Each value falls below the true median like a fair coin. This is the most values that can be
// dropped from each end while the chance of dropping the median stays under 2.5% a side, or -1.
static int values_to_drop(int count) {
    double log_chance = -count * log(2);
    double tail = exp(log_chance);
    int dropped = -1;
    while (tail <= 0.025) {
        dropped++;
        log_chance += log((double)(count - dropped) / (dropped + 1));
        tail += exp(log_chance);
    }
    return dropped;
}

Estimate estimate_median(double *values, int count) {
    Estimate estimate = {median(values, count), NAN, NAN};
    int dropped = values_to_drop(count);
    if (dropped >= 0) {
        estimate.low = values[dropped];
        estimate.high = values[count - 1 - dropped];
    }
    return estimate;
}

bool estimate_is_within(Estimate estimate, double fraction) {
    double allowed = estimate.median * fraction;
    return estimate.median - estimate.low <= allowed && estimate.high - estimate.median <= allowed;
}

double robust_slope(const double *x, const double *y, int count) {
    // Pairs half the line apart: long baselines, and linear time.
    int apart = (count + 1) / 2;
    double *slopes = NEW(double, count);
    int found = 0;
    for (int i = 0; i + apart < count; i++)
        if (x[i + apart] != x[i])
            slopes[found++] = (y[i + apart] - y[i]) / (x[i + apart] - x[i]);
    double slope = median(slopes, found);
    free(slopes);
    return slope;
}
