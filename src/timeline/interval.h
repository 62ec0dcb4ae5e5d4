// An interval of time, in microseconds.
#pragma once

#include <math.h>

#include "timeline/timeline.h"

typedef struct {
    double from, to;
} Interval;

static inline double interval_length(Interval stretch) {
    return fmax(0, stretch.to - stretch.from);
}

static inline Interval interval_within(Interval stretch, Interval bounds) {
    return (Interval){fmax(stretch.from, bounds.from), fmin(stretch.to, bounds.to)};
}

static inline Interval interval_of(const Span *span) {
    return (Interval){span->start, span->end};
}
