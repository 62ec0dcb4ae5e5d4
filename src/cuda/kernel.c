#include "cuda/kernel.h"

#include <sys/param.h>

#include "cuda/pool.h"

#define SHARED_WITHOUT_OPT_IN (48 * KIB)
enum { TABLE_OVER_CACHE = 8, TABLE_BLOCK = 256 };

typedef struct {
    const void *const *function;
    int shared_a_block, shared_a_thread; // the bytes that it needs
} Kernel;

static const Kernel kernels[KERNEL_COUNT] = {
    [KERNEL_SHARED] = {&shared_kernel, .shared_a_thread = 2 * sizeof(uint32_t)},
    [KERNEL_SPIN] = {&spin_kernel, 0, 0},
    [KERNEL_COMPUTE] = {&compute_kernel, .shared_a_block = sizeof(uint32_t)},
    [KERNEL_MEMORY] = {&memory_kernel, .shared_a_block = sizeof(uint32_t)},
};

static const void *function_of(const Work *work) {
    return *kernels[work->kernel].function;
}

static int64_t shared_bytes(const Work *work) {
    const Kernel *kernel = &kernels[work->kernel];
    return MAX(work->shared, kernel->shared_a_block + kernel->shared_a_thread * work->block);
}

bool kernel_fits(const Work *work, const Device *device, Error *error) {
    if (work->block > device->threads_per_block)
        return FAIL(error, "block = %ld is over this device's limit of %d threads a block",
                    (long)work->block, device->threads_per_block);
    if (shared_bytes(work) > device->shared_per_block)
        return FAIL(error, "shared = %s is over this device's limit of %s a block",
                    quantity_text(QUANTITY_SIZE, shared_bytes(work)).text,
                    quantity_text(QUANTITY_SIZE, device->shared_per_block).text);
    return true;
}

static bool prepare_table(const Device *device, KernelArguments *arguments, Error *error) {
    static Pool table = {.memory = MEMORY_DEVICE};
    uint32_t entries = TABLE_BLOCK;
    while ((int64_t)entries * TABLE_ENTRY_BYTES < TABLE_OVER_CACHE * device->l2_bytes)
        entries *= 2;
    bool filled = table.bytes != NULL;
    if (!pool_reserve(&table, (size_t)entries * TABLE_ENTRY_BYTES, error))
        return false;
    arguments->table = table.bytes;
    arguments->table_mask = entries - 1;
    void *parameters[] = {&table.bytes, &entries};
    return filled || (CUDA(cudaLaunchKernel(table_kernel, (dim3){entries / TABLE_BLOCK, 1, 1},
                                            (dim3){TABLE_BLOCK, 1, 1}, parameters, 0, NULL)) &&
                      CUDA(cudaDeviceSynchronize()));
}

bool kernel_prepare(const Work *work, const Device *device, KernelArguments *arguments,
                    Error *error) {
    if (shared_bytes(work) > SHARED_WITHOUT_OPT_IN &&
        !CUDA(cudaFuncSetAttribute(function_of(work), cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   device->shared_per_block)))
        return false;
    return work->kernel != KERNEL_MEMORY || prepare_table(device, arguments, error);
}

bool kernel_inspect(const Work *work, Solo *solo, Error *error) {
    struct cudaFuncAttributes attributes;
    if (!CUDA(cudaFuncGetAttributes(&attributes, function_of(work))))
        return false;
    solo->footprint = (Footprint){(int)work->block, (int)shared_bytes(work), attributes.numRegs};
    return CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &solo->blocks_per_sm, function_of(work), (int)work->block, (size_t)shared_bytes(work)));
}

cudaError_t kernel_launch(const Work *work, int workers, KernelArguments *arguments,
                          cudaStream_t stream) {
    dim3 grid = {(unsigned)(work->grid * workers), 1, 1};
    dim3 block = {(unsigned)work->block, 1, 1};
    arguments->blocks_each = (uint32_t)work->grid;
    return cudaLaunchKernel(function_of(work), grid, block, (void *[]){arguments},
                            (size_t)shared_bytes(work), stream);
}

cudaError_t launch_one_thread(const void *kernel, void *first, unsigned long long second,
                              cudaStream_t stream) {
    const dim3 one = {1, 1, 1};
    return cudaLaunchKernel(kernel, one, one, (void *[]){&first, &second}, 0, stream);
}
