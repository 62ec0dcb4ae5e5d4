#include <sys/param.h>

#include "experiment/measure/answer.h"
#include "kernels.h"
#include "support/testing.h"
#include "worklist.h"

enum { LARGEST_BLOCK = 70 };

// What the shared kernel does, a pass at a time.
static uint32_t pass_round_ring(uint32_t block, int passes, uint32_t seed) {
    uint32_t rings[2][LARGEST_BLOCK] = {{0}};
    for (uint32_t thread = 0; thread < block; thread++)
        rings[0][thread] = first_value(seed, thread);
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t thread = 0; thread < block; thread++)
            rings[(pass + 1) % 2][thread] =
                rings[pass % 2][(thread + 1) % block] * MULTIPLIER + INCREMENT;
    uint32_t answer = 0;
    for (uint32_t thread = 0; thread < block; thread++)
        answer += scramble(rings[passes % 2][thread] + thread);
    return answer;
}

TEST(jumping_ahead_gives_what_doing_the_work_gives) {
    for (int i = 0; i < 200; i++) {
        uint32_t block = 1 + (uint32_t)random_below(LARGEST_BLOCK);
        int passes = random_below(500);
        uint32_t seed = (uint32_t)random_below(1000000);
        assert_int_equal(expected_answer(KERNEL_SHARED, block, (uint64_t)passes, seed),
                         pass_round_ring(block, passes, seed));
    }
}

TEST(another_seed_or_less_work_gives_another_answer) {
    for (KernelId kernel = 0; kernel <= KERNEL_MEMORY; kernel++)
        for (uint32_t seed = 0; seed < 200; seed++) {
            uint32_t answer = expected_answer(kernel, 32, 1000, seed);
            assert_int_not_equal(answer, expected_answer(kernel, 32, 1000, seed + 1));
            assert_true(kernel == KERNEL_SPIN || answer != expected_answer(kernel, 32, 999, seed));
        }
}

TEST(a_worklists_answer_is_that_of_running_it) {
    for (int i = 0; i < 50; i++) {
        uint32_t items = 1 + random_below(300);
        uint32_t passes = 1 + random_below(100);
        uint32_t answer = 0;
        uint32_t longest = 0;
        for (uint32_t index = 0; index < items; index++) {
            WorkItem item = first_item(index, items, passes, i);
            longest = MAX(longest, item.passes_left);
            for (item.value = item.value * MULTIPLIER + INCREMENT; --item.passes_left > 0;)
                item.value = (item.value * MULTIPLIER + INCREMENT) * MULTIPLIER + INCREMENT;
            answer += item.value;
        }
        assert_int_equal(worklist_answer(items, passes, i), answer);
        assert_int_equal(longest, passes);
    }
}
