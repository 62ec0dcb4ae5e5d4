// Medians and what can be said about them, with no assumption about the distribution.
#pragma once

#include <stdbool.h>

typedef struct {
    double median;
    double low, high; // its 95% interval; NAN with fewer than six values
} Estimate;

void sort_values(double *values, int count);

// These sort `values`. With none, the median is NAN.
double median(double *values, int count);
Estimate estimate_median(double *values, int count);

// Whether both ends of the interval are within `fraction` of the median.
bool estimate_is_within(Estimate estimate, double fraction);

// The median of the slopes between pairs of points, which one wild point does not move.
double robust_slope(const double *x, const double *y, int count);
