#include "experiment/cuda/kernel.h"

#include "experiment/cuda/own.h"
#include "experiment/cuda/pool.h"
#include "plan/fit.h"

enum { TABLE_BLOCK = 256 };

static const void *function_of(const Work *work) {
    static const void *const *const functions[] = {
        [KERNEL_DATA] = &data_kernel,     [KERNEL_SHARED] = &shared_kernel,
        [KERNEL_SPIN] = &spin_kernel,     [KERNEL_COMPUTE] = &compute_kernel,
        [KERNEL_MEMORY] = &memory_kernel,
    };
    return *functions[work->kernel];
}

static bool prepare_table(const Device *device, KernelArguments *arguments, Error *error) {
    static Pool table = {.memory = MEMORY_DEVICE};
    uint32_t entries = (uint32_t)(table_bytes(device) / TABLE_ENTRY_BYTES);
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
    if (!kernel_is_own(work->kernel) && shared_bytes(work) > SHARED_WITHOUT_OPT_IN &&
        !CUDA(cudaFuncSetAttribute(function_of(work), cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   device->shared_per_block)))
        return false;
    return work->kernel != KERNEL_MEMORY || prepare_table(device, arguments, error);
}

bool kernel_inspect(const Work *work, Alone *alone, Error *error) {
    if (kernel_is_own(work->kernel))
        return own_inspect(work, alone, error);
    struct cudaFuncAttributes attributes;
    if (!CUDA(cudaFuncGetAttributes(&attributes, function_of(work))))
        return false;
    alone->footprint = (Footprint){(int)work->block, (int)shared_bytes(work), attributes.numRegs};
    return CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &alone->blocks_per_sm, function_of(work), (int)work->block, (size_t)shared_bytes(work)));
}

cudaError_t kernel_launch(const Work *work, int workers, bool dependent, KernelArguments *arguments,
                          cudaStream_t stream) {
    dim3 grid = {(unsigned)(work->grid * workers), 1, 1};
    dim3 block = {(unsigned)work->block, 1, 1};
    arguments->blocks_each = (uint32_t)work->grid;
    size_t shared = (size_t)shared_bytes(work);
    if (!arguments->dependent_launch)
        return cudaLaunchKernel(function_of(work), grid, block, (void *[]){arguments}, shared,
                                stream);
    struct cudaLaunchAttribute_st early = {cudaLaunchAttributeProgrammaticStreamSerialization,
                                           .val.programmaticStreamSerializationAllowed = 1};
    return cudaLaunchKernelExC(
        &(cudaLaunchConfig_t){grid, block, shared, stream, &early, dependent}, function_of(work),
        (void *[]){arguments});
}

bool dependent_launch_is_built(bool in_a_graph, Error *error) {
    struct cudaFuncAttributes attributes;
    if (in_a_graph && CUDART_VERSION < 12030)
        return FAIL(error, "dependent launch in a graph needs a build with CUDA 12.3 or later");
    return CUDA(cudaFuncGetAttributes(&attributes, spin_kernel)) &&
           (attributes.ptxVersion >= 90 ||
            FAIL(error, "dependent launch needs a build whose ARCHS has 90 or later"));
}

cudaError_t launch_one_thread(const void *kernel, void *first, unsigned long long second,
                              cudaStream_t stream) {
    const dim3 one = {1, 1, 1};
    return cudaLaunchKernel(kernel, one, one, (void *[]){&first, &second}, 0, stream);
}

cudaError_t launch_probe(int64_t argument_bytes, void *started, cudaStream_t stream) {
    static void *argument[LARGEST_PROBE / sizeof(void *)];
    const dim3 one = {1, 1, 1};
    argument[0] = started;
    const void *kernel =
        probe_kernels[__builtin_ctzl((unsigned long)argument_bytes / SMALLEST_PROBE)];
    return cudaLaunchKernel(kernel, one, one, (void *[]){argument}, 0, stream);
}
