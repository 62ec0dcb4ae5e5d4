// What the plain CUDA test programs share.
#pragma once

#include <cstdio>
#include <cstdlib>

#define MUST(call) must((call), #call)

static inline void must(cudaError_t result, const char *call) {
    if (result == cudaSuccess)
        return;
    fprintf(stderr, "%s failed: %s\n", call, cudaGetErrorString(result));
    exit(1);
}

static __device__ __forceinline__ long long device_ns() {
    long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

static __device__ __forceinline__ void spin_for(long long ns) {
    for (long long until = device_ns() + ns; device_ns() < until;) {
    }
}
