// Streams through a table much larger than the cache. Each entry's words add up to the
// recurrence's increment, so the answer is right only if every load delivered.
#include "stamp.cuh"

static __global__ void streamlab_read_table(KernelArguments arguments) {
    extern __shared__ uint32_t word[];
    Stamp stamp = begin_block(arguments);
    const KernelRecord &record = arguments.records[stamp.worker];
    const uint4 *table = (const uint4 *)arguments.table;
    uint32_t value = first_value((uint32_t)record.seed, threadIdx.x);
    uint32_t walk = scramble(first_value((uint32_t)record.seed, blockIdx.x));
    do_work(arguments, stamp, [&](unsigned long long passes) {
#pragma unroll 1
        for (unsigned long long left = passes; left > 0; left--) {
            // Each pass starts on a random cache line. Blocks that read straight on would catch up
            // with each other, and be served from the cache.
            uint32_t at = scramble(walk++) * 8 + threadIdx.x;
            uint4 entries[MEMORY_LOADS];
            for (uint4 &entry : entries) {
                entry = __ldcg(&table[at & arguments.table_mask]);
                at += blockDim.x;
            }
            for (const uint4 &entry : entries)
                value = value * MULTIPLIER + entry.x + entry.y + entry.z + entry.w;
        }
    });
    end_block(arguments, stamp, block_answer(word, value));
}

const void *const memory_kernel = (const void *)streamlab_read_table;
