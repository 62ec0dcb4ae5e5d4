// The whole loop in one kernel. A cooperative launch keeps every block resident, so they can meet.
#include "worklist.cuh"

static __device__ __forceinline__ void meet(uint32_t *arrivals, uint32_t *expected) {
    *expected += gridDim.x;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(arrivals, 1U);
        while ((int)(*(volatile uint32_t *)arrivals - *expected) < 0) {
        }
        __threadfence();
    }
    __syncthreads();
}

static __global__ void loop_until_empty(Worklist list) {
    uint32_t expected = 0;
    for (uint32_t count = 1; count > 0;) {
        advance(list);
        meet(&list.state->arrivals, &expected);
        count = gather(list);
        meet(&list.state->arrivals, &expected);
    }
}

const void *const persistent_kernel = (const void *)loop_until_empty;
