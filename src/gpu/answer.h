// What a kernel must compute, found without doing its work.
#pragma once

#include "config/point.h"

// The answer of each block of a launch.
uint32_t expected_answer(KernelId kernel, uint32_t block, uint64_t effort, uint32_t seed);
