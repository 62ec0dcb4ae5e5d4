#include "gpu/answer.h"

#include "kernels.h"

// x -> times * x + plus
typedef struct {
    uint32_t times, plus;
} Jump;

static uint32_t apply(Jump jump, uint32_t value) {
    return jump.times * value + jump.plus;
}

// The recurrence applied `steps` times, by squaring.
static Jump jump_ahead(uint64_t steps) {
    Jump total = {1, 0};
    for (Jump power = {MULTIPLIER, INCREMENT}; steps > 0; steps >>= 1) {
        if (steps & 1)
            total = (Jump){power.times * total.times, apply(power, total.plus)};
        power = (Jump){power.times * power.times, apply(power, power.plus)};
    }
    return total;
}

uint32_t expected_answer(KernelId kernel, uint32_t block, uint64_t effort, uint32_t seed) {
    if (kernel == KERNEL_SPIN)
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
            value += apply(jump, first_value(seed, origin * chains + chain));
        answer += scramble(value + thread);
    }
    return answer;
}
