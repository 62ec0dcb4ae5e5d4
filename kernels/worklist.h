// The loop's worklist, as the C host and its kernels both see it.
#pragma once

#include "kernels.h"

#define HAS_WHILE_NODES (CUDART_VERSION >= 12040)

enum { WORKLIST_BLOCK = 256 };

typedef struct {
    uint32_t value;
    uint32_t passes_left;
} WorkItem;

// Items retire at an even rate, and the last one in the last pass.
BOTH_SIDES WorkItem first_item(uint32_t index, uint32_t items, uint32_t passes, uint32_t seed) {
    WorkItem item = {first_value(seed, index),
                     (uint32_t)(((index + 1ULL) * passes + items - 1) / items)};
    return item;
}

// No member is written in a kernel whose other blocks read it.
typedef struct {
    uint32_t count;                 // items on the list; the loop ends at 0
    uint32_t kept;                  // items kept so far, in all passes
    uint32_t kept_before;           // before this pass, for its first kernel
    uint32_t kept_before_again;     // the same, for its second
    uint32_t passes, wasted_passes; // those that found work, and those that found none
    uint32_t answer;
    uint32_t arrivals;          // at the persistent kernel's barrier
    unsigned long long work_ns; // the time that block 0 spent on items
} LoopState;

// The one argument of every worklist kernel.
typedef struct {
    WorkItem *items, *kept;
    LoopState *state;
    unsigned long long *pass_ends;     // on the device's timer
    volatile unsigned long long *flag; // in mapped memory, or NULL: passes so far << 32 | count
    unsigned long long condition;      // a graph's cudaGraphConditionalHandle
} Worklist;

#ifdef __cplusplus
extern "C" {
#endif
extern const void *const advance_kernel;           // steps each item, and keeps or retires it
extern const void *const gather_kernel;            // makes the kept items the next list
extern const void *const gather_and_decide_kernel; // and sets the graph's condition
extern const void *const persistent_kernel;        // the whole loop, in one cooperative launch
#ifdef __cplusplus
}
#endif
