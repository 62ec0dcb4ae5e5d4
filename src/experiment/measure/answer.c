#include "experiment/measure/answer.h"

#include "kernels.h"
#include "worklist.h"

Jump jump_ahead(uint64_t steps) {
    Jump total = {1, 0};
    for (Jump power = {MULTIPLIER, INCREMENT}; steps > 0; steps >>= 1) {
        if (steps & 1)
            total = (Jump){power.times * total.times, jump_apply(power, total.plus)};
        power = (Jump){power.times * power.times, jump_apply(power, power.plus)};
    }
    return total;
}

uint32_t expected_answer(KernelId kernel, uint32_t block, uint64_t effort, uint32_t seed) {
    if (kernel == KERNEL_SPIN || kernel == KERNEL_DATA)
        return scramble(seed);
    uint64_t steps_a_pass = kernel == KERNEL_COMPUTE  ? COMPUTE_STEPS
                            : kernel == KERNEL_MEMORY ? MEMORY_LOADS
                                                      : 1;
    uint32_t chains = kernel == KERNEL_COMPUTE ? COMPUTE_CHAINS : 1;
    uint32_t hops = kernel == KERNEL_SHARED ? (uint32_t)(effort % block) : 0;
    Jump jump = jump_ahead(effort * steps_a_pass);
    uint32_t answer = 0;
    for (uint32_t thread = 0; thread < block; thread++) {
        uint32_t origin = (thread + hops) % block;
        uint32_t value = 0;
        for (uint32_t chain = 0; chain < chains; chain++)
            value += jump_apply(jump, first_value(seed, origin * chains + chain));
        answer += scramble(value + thread);
    }
    return answer;
}

// An item takes a step in each kernel that it meets: two a pass, and one in its last.
uint32_t worklist_answer(uint32_t items, uint32_t passes, uint32_t seed) {
    uint32_t answer = 0;
    for (uint32_t i = 0; i < items; i++) {
        WorkItem item = first_item(i, items, passes, seed);
        answer += jump_apply(jump_ahead(2 * (uint64_t)item.passes_left - 1), item.value);
    }
    return answer;
}
