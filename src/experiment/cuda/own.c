#include "experiment/cuda/own.h"

#include <cuda.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/library.h"
#include "experiment/cuda/own_buffers.h"
#include "experiment/own/program.h"
#include "plan/fit.h"

// The runtime can load code from memory only from CUDA 12.8 on, so this is the driver's work.
// clang-format off
#define FUNCTIONS(X) \
    X(cuModuleLoadDataEx) X(cuModuleGetFunction) X(cuFuncGetAttribute) X(cuFuncSetAttribute) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuLaunchKernelEx)
// clang-format on

static struct { FUNCTIONS(AS_MEMBER) } driver;

// The driver numbers its errors as the runtime does.
#define DRIVER(call) cuda_ok((cudaError_t)driver.call, #call, error)

typedef struct {
    CUfunction function;
    const char *symbol;
    int registers, static_shared, most_threads;
    Bounds bounds;
} Loaded;

static Loaded *by_program; // the points of a sweep take turns, so each stays loaded
static int program_slots;
static Loaded current[2];

static bool is_own_symbol(const char *symbol) {
    for (int i = 0; i < COUNT_OF(current); i++)
        if (current[i].symbol && strcmp(current[i].symbol, symbol) == 0)
            return true;
    return false;
}

static Loaded *loaded_for(int64_t kernel) {
    return &current[kernel == KERNEL_OTHER];
}

static bool read_attribute(const Loaded *loaded, CUfunction_attribute which, int *value,
                           Error *error) {
    return DRIVER(cuFuncGetAttribute(value, which, loaded->function));
}

// Clusters of over 8 blocks must be asked for.
static bool allow_large_clusters(const Loaded *loaded, Error *error) {
    return DRIVER(cuFuncSetAttribute(loaded->function,
                                     CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
}

static bool load_module(const Program *program, const Device *device, Loaded *loaded,
                        Error *error) {
    char log[800] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}; // NOLINT(performance-no-int-to-ptr): as CUDA asks
    CUmodule module = NULL;
    if (!DRIVER(cuModuleLoadDataEx(&module, program->image, COUNT_OF(options), options, values)))
        return FAIL_IN(error, "%s%s%s", program->recipe.file, *log ? ": " : "", trim(log));
    loaded->symbol = program->entry.symbol;
    loaded->bounds = program->entry.bounds;
    return DRIVER(cuModuleGetFunction(&loaded->function, module, loaded->symbol)) &&
           read_attribute(loaded, CU_FUNC_ATTRIBUTE_NUM_REGS, &loaded->registers, error) &&
           read_attribute(loaded, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &loaded->static_shared,
                          error) &&
           read_attribute(loaded, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &loaded->most_threads,
                          error) &&
           DRIVER(cuFuncSetAttribute(loaded->function,
                                     CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                     device->shared_per_block - loaded->static_shared)) &&
           (!has_clusters(device) || allow_large_clusters(loaded, error));
}

static bool load_kernel(const Point *point, KernelId kernel, const Device *device, Error *error) {
    int number = NONE;
    if (!program_get(point, kernel, device->compute_capability, &number, error))
        return false;
    while (program_slots <= number)
        PUSH(by_program, program_slots, (Loaded){0});
    if (!by_program[number].function &&
        !load_module(program_at(number), device, &by_program[number], error))
        return false;
    *loaded_for(kernel) = by_program[number];
    own_buffers_describe(kernel, point_kernel(point, kernel));
    return true;
}

bool own_load(const Point *point, const Device *device, Error *error) {
    *loaded_for(KERNEL_OTHER) = (Loaded){0};
    return (driver.cuLaunchKernelEx ||
            library_load("libcuda.so.1", (const char *const[]){FUNCTIONS(AS_NAME) NULL}, &driver,
                         error)) &&
           own_times_start(is_own_symbol, error) && load_kernel(point, KERNEL_OWN, device, error) &&
           (point->kind != KIND_SIDE_BY_SIDE || load_kernel(point, KERNEL_OTHER, device, error));
}

bool own_inspect(const Work *work, Alone *alone, Error *error) {
    const Loaded *loaded = loaded_for(work->kernel);
    alone->footprint =
        (Footprint){(int)work->block, (int)work->shared + loaded->static_shared, loaded->registers};
    return DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &alone->blocks_per_sm, loaded->function, (int)work->block, (size_t)work->shared));
}

static bool launch_fits(const Work *work, int sms, const Device *device, Error *error) {
    const Loaded *loaded = loaded_for(work->kernel);
    Alone alone;
    if (!bounds_allow(&loaded->bounds, work, error))
        return false;
    if (work->block > loaded->most_threads)
        return FAIL(error,
                    "this kernel, with %d registers a thread, allows at most %d threads a block",
                    loaded->registers, loaded->most_threads);
    if (work->shared + loaded->static_shared > device->shared_per_block)
        return FAIL(
            error, "with this kernel's own %s, shared is over the device's limit of %s a block",
            about_size(loaded->static_shared).text, about_size(device->shared_per_block).text);
    if (!own_inspect(work, &alone, error))
        return false;
    return !work->cooperative || work->grid <= (int64_t)alone.blocks_per_sm * sms ||
           FAIL(
               error,
               "a cooperative launch must hold all its blocks at once, and %d of this kernel's fit",
               alone.blocks_per_sm * sms);
}

bool own_fits(const Plan *plan, const Device *device, Error *error) {
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (op_launches_own_kernel(plan, op) &&
            !launch_fits(work_of(plan, op), sms_of(stream_of(plan, op), device->sms), device,
                         error))
            return false;
    return own_buffers_fit(plan, device, error);
}

// Each argument has room for the padding that its alignment may add.
typedef struct {
    void *pointers[MOST_INPUTS];
    _Alignas(16) char bytes[2 * sizeof(uint64_t) * MOST_INPUTS + MOST_ALIGNMENT];
} Parameters;

static void fill_parameters(Parameters *parameters, const Work *work, int worker) {
    const Inputs *inputs = own_inputs((KernelId)work->kernel);
    char *next = parameters->bytes;
    for (int i = 0; i < inputs->count; next += roundup(inputs->at[i].size, sizeof(uint64_t)), i++)
        parameters->pointers[i] = next;
    for (int i = 0; i < inputs->value_count; i++) {
        const Input *input = &inputs->values[i];
        char *place = (char *)parameters->pointers[input->argument] + input->offset;
        int64_t named = input->fill == FILL_STREAM ? worker
                        : input->fill == FILL_GRID ? work->grid
                                                   : work->block;
        if (input->count > 0)
            memcpy(place, &(void *){own_buffer((KernelId)work->kernel, worker, i)}, sizeof(void *));
        else
            type_store(input->type, input->fill == FILL_NUMBER ? input->number : (long double)named,
                       place);
    }
}

cudaError_t own_launch(const Work *work, int worker, cudaStream_t stream) {
    Parameters parameters = {0};
    fill_parameters(&parameters, work, worker);
    Extent grid = extent_of(work->grid, work->grid_sides);
    Extent block = extent_of(work->block, work->block_sides);
    Extent cluster = extent_of(work->cluster, work->cluster_sides);
    CUlaunchAttribute attributes[2];
    CUlaunchConfig config = {
        grid.x, grid.y,     grid.z, block.x, block.y, block.z, (unsigned)work->shared,
        stream, attributes, 0};
    if (work->cooperative)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    if (work->cluster > 1)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                .value.clusterDim = {cluster.x, cluster.y, cluster.z}};
    return (cudaError_t)driver.cuLaunchKernelEx(&config, loaded_for(work->kernel)->function,
                                                parameters.pointers, NULL);
}
