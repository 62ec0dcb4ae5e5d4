// A pass as two kernels, for a loop on the host.
#include "worklist.cuh"

static __global__ void advance_items(Worklist list) {
    advance(list);
}

static __global__ void gather_items(Worklist list) {
    gather(list);
}

const void *const advance_kernel = (const void *)advance_items;
const void *const gather_kernel = (const void *)gather_items;
