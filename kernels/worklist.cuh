// The two halves of a pass. Blocks past the end of the list have no work.
#pragma once

#include "recurrence.cuh"
#include "stamp.cuh"
#include "worklist.h"

static __device__ __forceinline__ uint32_t thread_number() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ void advance(const Worklist &list) {
    unsigned long long start = timer_ns();
    LoopState *state = list.state;
    uint32_t count = state->count;
    uint32_t before = state->kept_before;
    for (uint32_t at = thread_number(); at < count; at += gridDim.x * blockDim.x) {
        WorkItem item = {step(list.items[at].value), list.items[at].passes_left - 1};
        if (item.passes_left > 0)
            list.kept[atomicAdd(&state->kept, 1U) - before] = item;
        else
            atomicAdd(&state->answer, item.value);
    }
    __syncthreads();
    if (thread_number() != 0)
        return;
    state->kept_before_again = before;
    atomicAdd(&state->work_ns, count > 0 ? timer_ns() - start : 0);
}

// Returns the next pass's count.
static __device__ __forceinline__ uint32_t gather(const Worklist &list) {
    unsigned long long start = timer_ns();
    LoopState *state = list.state;
    LoopState seen = *state;
    uint32_t count = seen.kept - seen.kept_before_again;
    for (uint32_t at = thread_number(); at < count; at += gridDim.x * blockDim.x)
        list.items[at] = {step(list.kept[at].value), list.kept[at].passes_left};
    __syncthreads();
    if (thread_number() != 0)
        return count;
    unsigned long long done = seen.passes + seen.wasted_passes;
    unsigned long long end = list.pass_ends[done] = timer_ns();
    atomicAdd(seen.count > 0 ? &state->passes : &state->wasted_passes, 1U);
    atomicAdd(&state->work_ns, seen.count > 0 ? end - start : 0);
    state->count = count;
    state->kept_before = seen.kept;
    if (list.flag)
        *list.flag = (done + 1) << 32 | count;
    return count;
}
