// A made-up device, for tests that have no GPU.
#pragma once

#include "plan/device.h"

static const Device test_device = {
    .name = "Test GPU",
    .compute_capability = "9.0",
    .driver = "none",
    .toolkit = "none",
    .sms = 100,
    .threads_per_sm = 2048,
    .blocks_per_sm = 32,
    .registers_per_sm = 65536,
    .shared_per_sm = 200 * 1024,
    .threads_per_block = 1024,
    .shared_per_block = 199 * 1024,
    .shared_reserved = 1024,
    .resident_kernels = 128,
    .copy_engines = 2,
    .l2_bytes = 1 << 25,
    .memory_bytes = INT64_C(1) << 34,
    .timer_step_us = 0.032,
};
