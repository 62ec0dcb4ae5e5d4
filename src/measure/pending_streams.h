// Once many streams have had work pending at the same time, the driver's calls stay slower for the
// rest of the process. So a point must not follow one that had many more.
#pragma once

#include <math.h>

#include "config/build.h"
#include "config/kinds.h"
#include "config/launch.h"

enum { FEWEST_PENDING = 16, PENDING_CLASSES = 5 }; // each class is twice the one before

static inline int pending_class(const Point *point) {
    enum { ISSUE_US = 5 };
    double pending = (double)point->streams;
    if (!kinds[point->kind].planned || launch_of(point)->one_stream || launch_of(point)->fused ||
        point->stream_kind == STREAM_DEFAULT || point->stream_kind == STREAM_PER_THREAD)
        return 0;
    // Short work ends while the host is still issuing. The user's kernel may be long.
    if (!launch_of(point)->gated && !kinds[point->kind].own_kernel)
        pending = fmin(pending, rough_serial_us(point) / pending / ISSUE_US);
    return (int)fmax(0, fmin(PENDING_CLASSES - 1, ceil(log2(pending / FEWEST_PENDING))));
}
