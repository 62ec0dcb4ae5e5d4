// How a kernel times itself and hands in its answer.
#pragma once

#include "kernels.h"

static __device__ __forceinline__ unsigned long long timer_ns() {
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now) : : "memory");
    return now;
}

struct Stamp {
    unsigned long long start;
    long long first_cycle;
    uint32_t worker;
};

// With dependent launch, the next kernel may start as soon as every block of this one has.
static __device__ __forceinline__ Stamp begin_block(const KernelArguments &arguments) {
#if __CUDA_ARCH__ >= 900
    if (arguments.dependent_launch)
        asm volatile("griddepcontrol.launch_dependents;");
#endif
    return {timer_ns(), clock64(), blockIdx.x / arguments.blocks_each};
}

// Waits for the kernel before to end. The block's start moves on by as long as that takes, so that
// its stamps hold only its work.
static __device__ __forceinline__ void await_earlier_kernel(Stamp &stamp) {
    stamp.start -= timer_ns();
    stamp.first_cycle -= clock64();
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
    stamp.start += timer_ns();
    stamp.first_cycle += clock64();
}

// Calls `work` with a number of passes: the whole effort, or first the lead and then the rest.
template <typename Work>
static __device__ __forceinline__ void do_work(const KernelArguments &arguments, Stamp &stamp,
                                               Work work) {
    const KernelRecord &record = arguments.records[stamp.worker];
    unsigned long long passes = record.effort;
    if (arguments.dependent_launch) {
        passes -= record.lead;
        work(record.lead);
        await_earlier_kernel(stamp);
    }
    work(passes);
}

// Every block's answer goes into the checksum. The worker's first block also gives the result.
// `end` is the time, if the kernel has only just read it.
static __device__ __forceinline__ void end_block(const KernelArguments &arguments,
                                                 const Stamp &stamp, uint32_t answer,
                                                 unsigned long long end = 0) {
    if (threadIdx.x != 0)
        return;
    if (blockIdx.x == stamp.worker * arguments.blocks_each)
        arguments.results[stamp.worker] = answer;
    end = end ? end : timer_ns();
    unsigned long long cycles = clock64() - stamp.first_cycle;
    KernelRecord *record = &arguments.records[stamp.worker];
    atomicMin(&record->first_start, stamp.start);
    atomicMax(&record->last_end, end);
    atomicAdd(&record->block_ns, end - stamp.start);
    atomicAdd(&record->block_cycles, cycles);
    atomicAdd(&record->checksum, (unsigned long long)answer);
}

// Folds every thread's value into the block's answer, through one word of shared memory.
static __device__ __forceinline__ uint32_t block_answer(uint32_t *word, uint32_t value) {
    __syncthreads();
    if (threadIdx.x == 0)
        *word = 0;
    __syncthreads();
    atomicAdd(word, scramble(value + threadIdx.x));
    __syncthreads();
    return *word;
}
