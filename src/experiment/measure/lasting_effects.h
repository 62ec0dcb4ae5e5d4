// Some points leave the driver's calls slower for the rest of their process: those with many
// streams pending at once, and those that use the stream-ordered pool or green contexts. A point
// must not follow one that leaves more of that behind than it does itself.
#pragma once

#include <math.h>

#include "experiment/config/build.h"
#include "experiment/config/kinds.h"
#include "experiment/config/launch.h"

enum { FEWEST_PENDING = 16, PENDING_CLASSES = 5 }; // each class is twice the one before

static inline int pending_class(const Point *point) {
    enum { ISSUE_US = 5 };
    double pending = (double)point->streams;
    if (!kinds[point->kind].planned || launch_of(point)->one_stream || launch_of(point)->fused ||
        !point_creates_streams(point))
        return 0;
    // Short work ends while the host is still issuing. The user's kernel may be long.
    if (!launch_of(point)->gated && !has_own_work(point))
        pending = fmin(pending, rough_serial_us(point) / pending / ISSUE_US);
    return (int)fmax(0, fmin(PENDING_CLASSES - 1, ceil(log2(pending / FEWEST_PENDING))));
}

enum { USES_POOL = 1, USES_PARTITION = 2, FEATURE_SETS = 4 };

static inline int lasting_features(const Point *point) {
    if (!kinds[point->kind].planned)
        return 0;
    Steps steps = point_steps(point);
    return (has_step(&steps, DO_MALLOC_ASYNC) || has_step(&steps, DO_FREE_ASYNC) ? USES_POOL : 0) |
           (point_has_partition(point) ? USES_PARTITION : 0);
}
