// The last kernel in the body of a graph's WHILE node.
#include "worklist.cuh"

#if HAS_WHILE_NODES
static __global__ void gather_and_decide(Worklist list) {
    uint32_t count = gather(list);
    if (thread_number() == 0)
        cudaGraphSetConditional(list.condition, count > 0);
}

const void *const gather_and_decide_kernel = (const void *)gather_and_decide;
#endif
