// What every program here shares: error checks, a clock, and kernels of a chosen length.
#pragma once
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>

#define MUST(call)                                                             \
    do {                                                                       \
        if (int status_ = (int)(call)) {                                       \
            fprintf(stderr, "%s:%d: error %d\n", __FILE__, __LINE__, status_); \
            exit(1);                                                           \
        }                                                                      \
    } while (0)

inline bool wants_fix(int argc, char **argv) {
    return argc > 1 && !strcmp(argv[1], "fixed");
}

inline double now_ms() {
    using namespace std::chrono;
    return duration<double, std::milli>(steady_clock::now().time_since_epoch()).count();
}

// Keeps the host busy outside CUDA.
inline void host_work_ms(double ms) {
    for (double start = now_ms(); now_ms() - start < ms;) {
    }
}

// The last line of every program: the time of its steady work.
inline void print_elapsed(double start_ms) {
    printf("elapsed_ms %.3f\n", now_ms() - start_ms);
}

__device__ inline void wait_us(long long us) {
    long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do // NOLINT(bugprone-infinite-loop): the asm sets `now`
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < us * 1000);
}
