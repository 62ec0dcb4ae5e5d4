#include "report/recording/pass_lanes.h"

#include <math.h>

#include "base/alloc.h"
#include "plan/timeline.h"

const char *const bar_legends[] = {"CUDA call",
                                   "call that holds the host",
                                   "host outside CUDA",
                                   "kernel",
                                   "upload",
                                   "download",
                                   "other device work",
                                   NULL};
ONE_ROW_EACH(bar_legends, BAR_KINDS);

static bool is_on_device(const Bar *bar) {
    return bar->kind >= BAR_KERNEL;
}

// Threads come before streams.
static int64_t lane_key(const Bar *bar) {
    return is_on_device(bar) * (INT64_C(1) << 32) + bar->lane + 1;
}

const Bar *next_lane(const Picture *picture, Version version, const Bar *bar) {
    const Bar *next = NULL;
    for (const Bar *other = picture->bars; other < picture->bars + picture->count; other++)
        if (other->version == version && (!bar || lane_key(other) > lane_key(bar)) &&
            (!next || lane_key(other) < lane_key(next)))
            next = other;
    return next;
}

bool share_a_lane(const Bar *a, const Bar *b) {
    return a->version == b->version && lane_key(a) == lane_key(b);
}

Label lane_name(const Bar *bar) {
    return is_on_device(bar) ? stream_label(bar->lane, INT_MAX) : label("thread %d", bar->lane);
}

double version_length(const Picture *picture, Version version) {
    double length = 0;
    for (const Bar *bar = picture->bars; bar < picture->bars + picture->count; bar++)
        length = bar->version == version ? fmax(length, bar->end) : length;
    return length;
}
