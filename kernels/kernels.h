// What the C host and the kernels agree on.
#pragma once

// The name of each kernel that can run beside the user's starts so, which tells them apart.
#define OUR_KERNELS "streamlab_"

#include <stdint.h>

#ifdef __cplusplus
#define BOTH_SIDES static inline __host__ __device__
#else
#define BOTH_SIDES static inline
#endif

// One for each worker's launch. The host fills it before a sample and reads it afterwards. Inputs
// live here, not in the arguments, so that a graph can be launched again with new ones.
typedef struct {
    unsigned long long effort; // passes of the kernel's loop; nanoseconds for spin
    unsigned long long seed;
    unsigned long long first_start, last_end;  // on the device's timer, in ns
    unsigned long long block_ns, block_cycles; // summed over the blocks
    unsigned long long checksum;               // every block's answer, summed
    unsigned long long lead; // the part of `effort` that waits for no earlier kernel
} KernelRecord;

// The one argument of every work kernel. Block b serves worker b / blocks_each.
typedef struct {
    KernelRecord *records;
    uint32_t *results;
    const void *table; // what the memory kernel reads
    uint32_t table_mask;
    uint32_t blocks_each;
    void *data; // what the data kernel changes
    unsigned long long data_entries;
    uint32_t dependent_launch; // 1 if the kernels in a stream may overlap
} KernelArguments;

// All the work is the recurrence x = MULTIPLIER * x + INCREMENT, which the host can jump ahead.
#define MULTIPLIER 1664525U
#define INCREMENT 1013904223U
enum { COMPUTE_CHAINS = 4, COMPUTE_STEPS = 8, MEMORY_LOADS = 4, TABLE_ENTRY_BYTES = 16 };
enum { DATA_ENTRY_BYTES = 16, PROBE_SIZES = 9, SMALLEST_PROBE = 16, SYMBOL_BYTES = 4096 };
enum { LARGEST_PROBE = SMALLEST_PROBE << (PROBE_SIZES - 1) };

BOTH_SIDES uint32_t scramble(uint32_t x) {
    x = (x ^ (x >> 16)) * 0x9E3779B1U;
    x = (x ^ (x >> 15)) * 0x85EBCA77U;
    return x ^ (x >> 13);
}

BOTH_SIDES uint32_t first_value(uint32_t seed, uint32_t chain) {
    return scramble(seed) + chain * 0x9E3779B1U;
}

// In mapped memory: the host asks for the device's time, EXCHANGES times over.
enum { EXCHANGES = 12 };
typedef struct {
    volatile unsigned long long asked;
    unsigned long long apart[15]; // the two sides write different cache lines
    volatile unsigned long long answers[EXCHANGES];
    volatile unsigned long long timer_step;
} ClockExchange;

// In mapped memory too.
typedef enum { GATE_QUEUED, GATE_WAITING, GATE_TIMED_OUT } GateState;
typedef struct {
    volatile uint32_t open;
    uint32_t apart[31];
    volatile uint32_t state;
} Gate;

#ifdef __cplusplus
extern "C" {
#endif

// For cudaLaunchKernel.
extern const void *const shared_kernel;  // (KernelArguments)
extern const void *const spin_kernel;    // (KernelArguments)
extern const void *const compute_kernel; // (KernelArguments)
extern const void *const memory_kernel;  // (KernelArguments)
extern const void *const data_kernel;    // (KernelArguments)
extern const void *const table_kernel;   // (void *table, uint32_t entries)
extern const void *const digest_kernel;  // (const void *, uint64_t count of 8 bytes, uint64_t *sum)
extern const void *const clock_kernel;   // (ClockExchange *, unsigned long long limit_ns)
extern const void *const gate_kernel;    // (Gate *, unsigned long long limit_ns)
// Each writes the time through the pointer that starts its argument. The argument is
// SMALLEST_PROBE bytes long, and twice that for each next kernel.
extern const void *const probe_kernels[PROBE_SIZES];
extern const void *const probe_symbol; // SYMBOL_BYTES of device memory

#ifdef __cplusplus
}
#endif
