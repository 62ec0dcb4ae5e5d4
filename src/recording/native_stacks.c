#include "recording/native_stacks.h"

#include <unwind.h>

#include "base/alloc.h"
#include "base/memory.h"
#include "base/text.h"

// The stack's own words are read here, between those of any variable.
#define READS_THE_STACK __attribute__((no_sanitize("address")))

enum { MOST_STEPS = 1 << 17 }; // which take 2 MiB
enum { DWARF_FRAME_POINTER = 6, MOST_PUSHED = 6 };

typedef struct {
    const uint64_t *top;
    Unwound *stack;
    const uint64_t *slots[MOST_UNWOUND]; // of the return addresses
    uint64_t frame_pointer;              // in the latest frame
} Unwinding;

// With alloca(), only a frame's pointer tells where its return address is. The first function
// further in that needed the register has pushed it, just below its own return address.
READS_THE_STACK static void add_frame_pointer(const Unwinding *unwinding) {
    Unwound *stack = unwinding->stack;
    for (int frame = stack->count - 1; frame >= 0; frame--) {
        const uint64_t *slot = unwinding->slots[frame];
        for (int pushed = 0; pushed < MOST_PUSHED && --slot >= unwinding->top; pushed++)
            if (*slot == unwinding->frame_pointer) {
                stack->steps[stack->step_count++] = (StackStep){slot, *slot};
                return;
            }
    }
}

// On x86-64 a call leaves its return address just below the caller's frame, and a frame pointer
// points just below that.
static _Unwind_Reason_Code take_frame(struct _Unwind_Context *frame, void *context) {
    Unwinding *unwinding = context;
    Unwound *stack = unwinding->stack;
    const uint64_t *slot = as_pointer(_Unwind_GetCFA(frame) - sizeof *slot);
    uint64_t address = _Unwind_GetIP(frame);
    if ((stack->count == 0 && slot <= unwinding->top) || address == 0)
        return _URC_NO_REASON;
    if (unwinding->frame_pointer == (uintptr_t)(slot - 1))
        add_frame_pointer(unwinding);
#ifdef __x86_64__
    unwinding->frame_pointer = _Unwind_GetGR(frame, DWARF_FRAME_POINTER);
#endif
    stack->steps[stack->step_count++] = (StackStep){slot, address};
    unwinding->slots[stack->count] = slot;
    stack->addresses[stack->count++] = address;
    return stack->count < MOST_UNWOUND ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void unwind_from(const void *top, Unwound *stack) {
    stack->count = stack->step_count = 0;
    _Unwind_Backtrace(take_frame, &(Unwinding){.top = top, .stack = stack});
}

static uint64_t key_of_fork(int step, uint64_t word) {
    return key_of_bytes((uint64_t[]){(uint64_t)step, word}, 2 * sizeof word);
}

// The step that follows this one, or NONE. The first step follows NONE, by the top of the stack.
static int after_fork(const NativeStacks *known, int step, uint64_t word) {
    return lookup_find(&known->forks, key_of_fork(step, word));
}

// Each word tells where the next lies. So while they agree, each slot that is read is a live one.
READS_THE_STACK bool native_stack_find(const NativeStacks *known, const void *top,
                                       uint32_t *number) {
    int at = after_fork(known, NONE, (uintptr_t)top);
    while (at != NONE && known->steps[at].slot) {
        uint64_t word = *known->steps[at].slot;
        at = word == known->steps[at].word ? at + 1 : after_fork(known, at, word);
    }
    if (at != NONE)
        *number = (uint32_t)known->steps[at].word;
    return at != NONE;
}

// Return addresses lie elsewhere on other processors, and in a signal's frame. Such a stack is
// unwound each time.
READS_THE_STACK static bool lies_in_its_slots(const Unwound *stack) {
    for (int i = 0; i < stack->step_count; i++)
        if (*stack->steps[i].slot != stack->steps[i].word)
            return false;
    return true;
}

void native_stack_add(NativeStacks *known, const void *top, const Unwound *stack, uint32_t number) {
    if (!lies_in_its_slots(stack))
        return;
    if (known->step_count > MOST_STEPS)
        native_stacks_free(known);
    const StackStep *own = stack->steps;
    const StackStep *end = own + stack->step_count;
    int step = NONE;
    uint64_t word = (uintptr_t)top;
    for (int next = after_fork(known, step, word); next != NONE; own++) {
        if (own == end || known->steps[next].slot != own->slot)
            return;
        step = next;
        word = own->word;
        next = word == known->steps[step].word ? step + 1 : after_fork(known, step, word);
    }
    lookup_set(&known->forks, key_of_fork(step, word), known->step_count);
    for (; own < end; own++)
        PUSH(known->steps, known->step_count, *own);
    PUSH(known->steps, known->step_count, ((StackStep){.word = number}));
}

void native_stacks_free(NativeStacks *known) {
    free(known->steps);
    known->steps = NULL;
    known->step_count = 0;
    lookup_free(&known->forks);
}
