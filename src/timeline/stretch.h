// A stretch of time.
#pragma once

#include <math.h>

#include "timeline/timeline.h"

typedef struct {
    double from, to;
} Stretch;

static inline double stretch_length(Stretch stretch) {
    return fmax(0, stretch.to - stretch.from);
}

static inline Stretch stretch_within(Stretch stretch, Stretch bounds) {
    return (Stretch){fmax(stretch.from, bounds.from), fmin(stretch.to, bounds.to)};
}

static inline Stretch stretch_of(const Span *span) {
    return (Stretch){span->start, span->end};
}
