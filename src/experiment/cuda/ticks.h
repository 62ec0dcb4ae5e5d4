// A cheaper clock for use between CUDA calls, where clock_gettime would add 3% to what it times.
#pragma once

#include "base/clock.h"

static inline int64_t now_ticks(void) {
#ifdef __x86_64__
    return (int64_t)__builtin_ia32_rdtsc();
#else
    return now_ns();
#endif
}

typedef struct {
    int64_t ns, ticks;
} Instant;

// The closest of a few tries, since the thread can be interrupted between the two readings.
static inline Instant now_instant(void) {
    Instant best = {0};
    for (int64_t tries = 0, narrowest = INT64_MAX; tries < 2; tries++) {
        int64_t before = now_ticks();
        int64_t ns = now_ns();
        int64_t width = now_ticks() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (Instant){ns, before + width / 2};
        }
    }
    return best;
}

static inline int64_t ticks_to_ns(Instant before, Instant after, int64_t ticks) {
    double rate = (double)(after.ns - before.ns) / (double)(after.ticks - before.ticks);
    return before.ns + (int64_t)((double)(ticks - before.ticks) * rate);
}
