// An interval of time, in microseconds.
#pragma once

#include <math.h>

#include "plan/timeline.h"

typedef struct {
    double from, to;
} Interval;

#define ALL_TIME ((Interval){-INFINITY, INFINITY})
#define NO_TIME ((Interval){INFINITY, -INFINITY}) // from which to start with interval_around()

static inline double interval_length(Interval stretch) {
    return fmax(0, stretch.to - stretch.from);
}

static inline double interval_middle(Interval stretch) {
    return (stretch.from + stretch.to) / 2;
}

static inline bool interval_holds(Interval stretch, double time) {
    return time >= stretch.from && time <= stretch.to;
}

static inline Interval interval_within(Interval stretch, Interval bounds) {
    return (Interval){fmax(stretch.from, bounds.from), fmin(stretch.to, bounds.to)};
}

static inline Interval interval_around(Interval a, Interval b) {
    return (Interval){fmin(a.from, b.from), fmax(a.to, b.to)};
}

// Sorts the list, and joins the intervals that are no more than `gap` apart. Gives the new count.
int intervals_merge(Interval *list, int count, double gap);
// Of a merged list: how much of `bounds` it covers.
double intervals_within(const Interval *list, int count, Interval bounds);

static inline Interval interval_of(const Span *span) {
    return (Interval){span->start, span->end};
}
