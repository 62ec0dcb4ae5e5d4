#pragma once

#include "kernels.h"

// In assembly, or the compiler would merge several steps into one.
static __device__ __forceinline__ uint32_t step(uint32_t value) {
    asm volatile("mad.lo.u32 %0, %0, %1, %2;" : "+r"(value) : "r"(MULTIPLIER), "n"(INCREMENT));
    return value;
}
