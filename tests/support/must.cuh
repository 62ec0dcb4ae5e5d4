// What the plain CUDA test programs share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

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

// The driver's own functions, which the runtime has loaded already.
#define DRIVER(function, ...)                                                         \
    MUST((cudaError_t)((decltype(&(function)))dlsym(dlopen("libcuda.so.1", RTLD_NOW), \
                                                    NAME_OF(function)))(__VA_ARGS__))
#define NAME_OF(function) #function
