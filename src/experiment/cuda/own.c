#include "experiment/cuda/own.h"

#include <cuda.h>
#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/library.h"
#include "experiment/config/kinds.h"
#include "experiment/cuda/own_buffers.h"
#include "experiment/own/program.h"

// The runtime can load code from memory only from CUDA 12.8 on, so this is the driver's work.
// clang-format off
#define FUNCTIONS(X) \
    X(cuModuleLoadDataEx) X(cuModuleGetFunction) X(cuFuncGetAttribute) X(cuFuncSetAttribute) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuLaunchKernelEx)
// clang-format on

static struct { FUNCTIONS(AS_MEMBER) } driver;

// As kernels/host_call.cuh defines it.
typedef cudaError_t HostCode(cudaStream_t stream, void **arguments);

typedef struct {
    int program;
    HostCode *host_code; // or for a kernel:
    CUfunction function;
    int registers, static_shared, most_threads;
} Loaded;

static Loaded *by_program; // the points of a sweep take turns, so each stays loaded
static int program_slots;
static int current[] = {NONE, NONE}; // the programs of KERNEL_OWN and KERNEL_OTHER
static const Device *loaded_on;

static Loaded *loaded_for(int64_t kernel) {
    return &by_program[current[kernel == KERNEL_OTHER]];
}

bool is_host_code(const Work *work) {
    return kernel_is_own(work->kernel) && loaded_for(work->kernel)->host_code;
}

bool has_host_code(void) {
    for (int i = 0; i < COUNT_OF(current); i++)
        if (current[i] != NONE && by_program[current[i]].host_code)
            return true;
    return false;
}

const char *own_name(const Work *work) {
    return program_at(loaded_for(work->kernel)->program)->key.function;
}

// Host code may launch anything. In a graph, the driver makes kernels of small copies and memsets.
bool is_own_symbol(const char *symbol) {
    if (has_host_code())
        return !strstr(symbol, OUR_KERNELS) && !starts_with(symbol, "memcpy") &&
               !starts_with(symbol, "memset");
    for (int i = 0; i < COUNT_OF(current); i++)
        if (current[i] != NONE && strcmp(program_at(current[i])->entry.symbol, symbol) == 0)
            return true;
    return false;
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

static bool load_module(Loaded *loaded, Error *error) {
    const Program *program = program_at(loaded->program);
    const Device *device = loaded_on;
    char log[800] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}; // NOLINT(performance-no-int-to-ptr): as CUDA asks
    CUmodule module = NULL;
    if (!DRIVER(cuModuleLoadDataEx(&module, program->image, COUNT_OF(options), options, values)))
        return FAIL_IN(error, "%s%s%s", program->key.file, *log ? ": " : "", trim(log));
    return DRIVER(cuModuleGetFunction(&loaded->function, module, program->entry.symbol)) &&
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

// The file stays open, since the loader knows a library by its path.
static bool load_library(const Program *program, HostCode **code, Error *error) {
    int file = memfd_create("streamlab-host-code", MFD_CLOEXEC);
    if (file < 0 ||
        write(file, program->image, program->image_size) != (ssize_t)program->image_size)
        return FAIL(error, "cannot hold your host code in memory: %s", strerror(errno));
    void *library = dlopen(label("/proc/self/fd/%d", file).text, RTLD_NOW);
    *code = library ? (HostCode *)dlsym(library, "streamlab_call") : NULL;
    return *code || FAIL(error, "cannot load %s: %s", program->key.file, dlerror());
}

static bool load(const Point *point, KernelId kernel, bool at_first_launch, Error *error) {
    int number = NONE;
    if (!program_get(point, kernel, loaded_on->compute_capability, &number, error))
        return false;
    while (program_slots <= number)
        PUSH(by_program, program_slots, (Loaded){.program = program_slots});
    current[kernel == KERNEL_OTHER] = number;
    own_buffers_describe(kernel, point);
    Loaded *loaded = &by_program[number];
    if (program_at(number)->is_host_code)
        return loaded->host_code || load_library(program_at(number), &loaded->host_code, error);
    return loaded->function || at_first_launch || load_module(loaded, error);
}

bool own_load(const Point *point, const Device *device, bool at_first_launch, Error *error) {
    loaded_on = device;
    current[1] = NONE;
    bool ok = driver.cuLaunchKernelEx ||
              library_load("libcuda.so.1", (const char *const[]){FUNCTIONS(AS_NAME) NULL}, &driver,
                           error);
    for (KernelId kernel = KERNEL_OWN; ok && kernel < own_work_end(point); kernel++)
        ok = load(point, kernel, at_first_launch, error);
    return ok;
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
    if (!bounds_allow(&program_at(loaded->program)->entry.bounds, work, error))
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
        if (op_launches_own_kernel(plan, op) && !is_host_code(work_of(plan, op)) &&
            !launch_fits(work_of(plan, op), sms_of(stream_of(plan, op), device->sms), device,
                         error))
            return false;
    return own_buffers_fit(plan, device, error);
}

enum { PARAMETER_ALIGNMENT = 16 }; // host code reads each in place, and it may be a float4

// Each argument has room for the padding that its alignment may add.
typedef struct {
    void *pointers[MOST_INPUTS];
    _Alignas(PARAMETER_ALIGNMENT) char bytes[PARAMETER_ALIGNMENT * MOST_INPUTS + MOST_ALIGNMENT];
} Parameters;

static long double value_of(const Input *scalar, const Work *work, int worker) {
    const Chunks *chunks = own_chunks();
    if (scalar->formula.of != OF_NOTHING)
        return (long double)formula_in(chunks, scalar->formula, chunk_at(chunks, worker));
    if (scalar->fill == FILL_NUMBER)
        return scalar->number;
    int64_t stream = chunks->count > 0 ? worker % chunks->streams : worker;
    return (long double)(scalar->fill == FILL_STREAM ? stream
                         : scalar->fill == FILL_GRID ? work->grid
                                                     : work->block);
}

static void fill_parameters(Parameters *parameters, const Work *work, int worker) {
    const Inputs *inputs = own_inputs((KernelId)work->kernel);
    char *next = parameters->bytes;
    for (int i = 0; i < inputs->count; i++) {
        parameters->pointers[i] = next;
        next += roundup(inputs->at[i].size, PARAMETER_ALIGNMENT);
    }
    for (int i = 0; i < inputs->value_count; i++) {
        const Input *input = &inputs->values[i];
        char *place = (char *)parameters->pointers[input->argument] + input->offset;
        if (input->count > 0)
            memcpy(place, &(void *){own_buffer((KernelId)work->kernel, worker, i)}, sizeof(void *));
        else
            type_store(input->type, value_of(input, work, worker), place);
    }
}

static cudaError_t launch_kernel(const Work *work, void **arguments, cudaStream_t stream) {
    Loaded *loaded = loaded_for(work->kernel);
    Error as_when_it_was_timed_alone;
    if (!loaded->function && !load_module(loaded, &as_when_it_was_timed_alone))
        return cudaErrorInvalidKernelImage;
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
    return (cudaError_t)driver.cuLaunchKernelEx(&config, loaded->function, arguments, NULL);
}

cudaError_t own_launch(const Work *work, int worker, cudaStream_t stream) {
    const Chunks *chunks = own_chunks();
    Work launch = chunks->count > 0 ? chunk_launch(chunks, chunk_at(chunks, worker)) : *work;
    launch.kernel = work->kernel;
    Parameters parameters = {0};
    fill_parameters(&parameters, &launch, worker);
    return is_host_code(work) ? loaded_for(work->kernel)->host_code(stream, parameters.pointers)
                              : launch_kernel(&launch, parameters.pointers, stream);
}