// A stack that is recognised must be the one that unwinding would give.
#include "recording/native_stacks.h"

#include <alloca.h>

#include "support/testing.h"

typedef struct {
    NativeStacks known;
    Ids numbers; // of the stacks, as they are unwound
    int recognised, unwound;
} Trial;

__attribute__((noinline)) static void take(Trial *trial) {
    const void *top = __builtin_frame_address(0);
    Unwound stack;
    unwind_from(top, &stack);
    uint32_t expected = (uint32_t)ids_add(
        &trial->numbers, key_of_bytes(stack.addresses, (size_t)stack.count * sizeof(uint64_t)));
    uint32_t number = 0;
    if (native_stack_find(&trial->known, top, &number)) {
        assert_int_equal(number, expected);
        trial->recognised++;
    } else {
        native_stack_add(&trial->known, top, &stack, expected);
        trial->unwound++;
    }
}

// Each bit of the way chooses between two calls, whose frames are of the same size.
// NOLINTNEXTLINE(misc-no-recursion): the depth bounds it
__attribute__((noinline)) static void descend(Trial *trial, int depth, int way, size_t room) {
    __asm__ volatile("" : : "r"(alloca(room)) : "memory");
    if (depth == 0) {
        take(trial);
    } else if (way % 2) {
        descend(trial, depth - 1, way / 2, 1);
        __asm__ volatile("nop");
    } else {
        descend(trial, depth - 1, way / 2, 1);
        __asm__ volatile("nop; nop");
    }
}

static Trial try_ways(int count, int deepest, int most_room) {
    Trial trial = {0};
    for (int i = 0; i < count; i++)
        descend(&trial, random_below(deepest + 1), random_below(INT32_MAX),
                1 + (size_t)random_below(most_room));
    return trial;
}

static void trial_free(Trial *trial) {
    native_stacks_free(&trial->known);
    ids_free(&trial->numbers);
}

TEST(each_native_stack_is_unwound_once) {
    Trial trial = try_ways(3000, 5, 1);
    assert_int_equal(trial.numbers.count, 63);
#ifdef __x86_64__
    assert_int_equal(trial.unwound, 63);
#endif
    trial_free(&trial);
}

TEST(a_frame_that_changes_its_size_never_gives_another_stack) {
    Trial trial = try_ways(5000, 4, 1000);
    assert_int_equal(trial.numbers.count, 31);
    trial_free(&trial);
}

TEST(ever_new_stacks_take_a_bounded_room) {
    enum { CALLS = 12000, DEEPEST = 60 };
    Trial trial = try_ways(CALLS, DEEPEST, 1);
    assert_true(trial.numbers.count > CALLS / 2);
    assert_true(trial.known.step_count < (1 << 17) + 3 * MOST_UNWOUND);
    trial_free(&trial);
}
