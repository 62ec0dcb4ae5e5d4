// Recognises a native stack that its thread has had before, without unwinding it again. Unwinding
// costs as much as several launches, and also shows where each return address lies. To compare
// those few words costs next to nothing.
#pragma once

#include <stdbool.h>

#include "base/lookup.h"

enum { MOST_UNWOUND = 128 };

// A word in the stack that shows which stack it is: a return address, or a frame pointer.
typedef struct {
    const uint64_t *slot; // NULL after the outermost frame
    uint64_t word;        // what the slot holds; after the outermost frame, the stack's number
} StackStep;

// Both lists start with the innermost frame.
typedef struct {
    uint64_t addresses[MOST_UNWOUND];
    StackStep steps[2 * MOST_UNWOUND];
    int count, step_count;
} Unwound;

// One thread's. Stacks share their steps as far as they agree. A zeroed one is empty.
typedef struct {
    StackStep *steps;
    int step_count;
    Lookup forks; // by a step with another word in its slot: the step that then follows
} NativeStacks;

// `top` is the caller's frame pointer. Only the frames outside that one count.
void unwind_from(const void *top, Unwound *stack);
// Gives whether the stack is known, and if so its number.
bool native_stack_find(const NativeStacks *known, const void *top, uint32_t *number);
void native_stack_add(NativeStacks *known, const void *top, const Unwound *stack, uint32_t number);
void native_stacks_free(NativeStacks *known);
