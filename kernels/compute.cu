// Independent chains of multiply-adds: a few warps keep an SM's integer units full.
#include "recurrence.cuh"
#include "stamp.cuh"

static __global__ void streamlab_multiply_and_add(KernelArguments arguments) {
    extern __shared__ uint32_t word[];
    Stamp stamp = begin_block(arguments);
    const KernelRecord &record = arguments.records[stamp.worker];
    uint32_t chains[COMPUTE_CHAINS];
    for (uint32_t i = 0; i < COMPUTE_CHAINS; i++)
        chains[i] = first_value((uint32_t)record.seed, threadIdx.x * COMPUTE_CHAINS + i);
    do_work(arguments, stamp, [&](unsigned long long passes) {
#pragma unroll 1
        for (unsigned long long left = passes; left > 0; left--) {
#pragma unroll
            for (uint32_t i = 0; i < COMPUTE_CHAINS * COMPUTE_STEPS; i++)
                chains[i % COMPUTE_CHAINS] = step(chains[i % COMPUTE_CHAINS]);
        }
    });
    uint32_t sum = 0;
    for (uint32_t chain : chains)
        sum += chain;
    end_block(arguments, stamp, block_answer(word, sum));
}

const void *const compute_kernel = (const void *)streamlab_multiply_and_add;
