// The model's blocks per SM, against NVIDIA's own calculator. This needs the toolkit, but no GPU.
#include "support/testing.h"

#include <cuda_occupancy.h>

typedef struct {
    int major, minor, threads, blocks, shared_kib, reserved;
} Architecture;

static int blocks_by_nvidia(const Device *device, Architecture gpu, Footprint footprint) {
    cudaOccDeviceProp facts = {gpu.major,
                               gpu.minor,
                               device->threads_per_block,
                               device->threads_per_sm,
                               device->registers_per_sm,
                               device->registers_per_sm,
                               WARP,
                               48 * KIB,
                               (size_t)device->shared_per_sm,
                               1,
                               (size_t)device->shared_per_block,
                               (size_t)device->shared_reserved};
    cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = device->threads_per_block,
                                    .numRegs = footprint.registers,
                                    .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                    .maxDynamicSharedSizeBytes = (size_t)device->shared_per_block,
                                    .numBlockBarriers = 1};
    cudaOccDeviceState settings = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result = {0};
    assert_int_equal(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &facts, &kernel, &settings,
                                                             footprint.block,
                                                             (size_t)footprint.shared),
                     CUDA_OCC_SUCCESS);
    return result.activeBlocksPerMultiprocessor;
}

TEST(blocks_per_sm_are_those_of_cuda_occupancy_h) {
    static const Architecture gpus[] = {{7, 0, 2048, 32, 96, 0},     {7, 5, 1024, 16, 64, 0},
                                        {8, 0, 2048, 32, 164, 1024}, {8, 6, 1536, 16, 100, 1024},
                                        {8, 9, 1536, 24, 100, 1024}, {9, 0, 2048, 32, 228, 1024}};
    for (int i = 0; i < 60000; i++) {
        Architecture gpu = gpus[i % COUNT_OF(gpus)];
        Device device = {.threads_per_sm = gpu.threads,
                         .blocks_per_sm = gpu.blocks,
                         .registers_per_sm = 65536,
                         .shared_per_sm = gpu.shared_kib * 1024,
                         .threads_per_block = 1024,
                         .shared_per_block = gpu.shared_kib * 1024 - gpu.reserved,
                         .shared_reserved = gpu.reserved};
        SET_TEXT(device.compute_capability, "%d.%d", gpu.major, gpu.minor);
        Footprint footprint = {1 + random_below(1024),
                               random_below(device.shared_per_block) >> random_below(12),
                               1 + (random_below(255) >> random_below(3))};
        assert_int_equal(blocks_that_fit(&device, footprint),
                         blocks_by_nvidia(&device, gpu, footprint));
    }
}
