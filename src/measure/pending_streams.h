// Once many streams have had work pending at the same time, the driver's calls stay slower for the
// rest of the process. So a point must not follow one that had many more.
#pragma once

#include <math.h>

#include "config/kinds.h"
#include "plan/plan.h"

enum { FEWEST_PENDING = 16, PENDING_CLASSES = 5 }; // each class is twice the one before

static inline int pending_class(const Point *point) {
    enum { ISSUE_US = 5 };
    double pending = (double)point->streams;
    if (!kinds[point->kind].planned || point->launch == LAUNCH_SERIAL ||
        point->launch == LAUNCH_FUSED || point->stream_kind == STREAM_DEFAULT)
        return 0;
    // Short work ends while the host is still issuing. The user's kernel may be long.
    if (point->launch != LAUNCH_GATED && point->kind != KIND_OWN_KERNEL)
        pending = fmin(pending, rough_serial_us(point) / pending / ISSUE_US);
    return (int)fmax(0, fmin(PENDING_CLASSES - 1, ceil(log2(pending / FEWEST_PENDING))));
}
