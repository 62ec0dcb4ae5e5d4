// What a kernel must compute, found without doing its work.
#pragma once

#include "experiment/config/point.h"

// x -> times * x + plus
typedef struct {
    uint32_t times, plus;
} Jump;

// The recurrence applied `steps` times.
Jump jump_ahead(uint64_t steps);

static inline uint32_t jump_apply(Jump jump, uint32_t value) {
    return jump.times * value + jump.plus;
}

// The sum of the values with which a worklist's items retire.
uint32_t worklist_answer(uint32_t items, uint32_t passes, uint32_t seed);

// The answer of each block of a launch.
uint32_t expected_answer(KernelId kernel, uint32_t block, uint64_t effort, uint32_t seed);
