// The host clock that every timeline is on.
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline double ns_to_us(int64_t ns) {
    return (double)ns / 1e3;
}

static inline void busy_wait(int64_t ns) {
    for (int64_t until = now_ns() + ns; now_ns() < until;) {
    }
}
