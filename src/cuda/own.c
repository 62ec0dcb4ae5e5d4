#include "cuda/own.h"

#include <cuda.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/library.h"
#include "config/inputs.h"
#include "cuda/own_times.h"
#include "cuda/pool.h"
#include "own/program.h"
#include "plan/fit.h"

// The runtime can load code from memory only from CUDA 12.8 on, so this is the driver's work.
// clang-format off
#define FUNCTIONS(X) \
    X(cuModuleLoadDataEx) X(cuModuleGetFunction) X(cuFuncGetAttribute) X(cuFuncSetAttribute) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuLaunchKernel)
// clang-format on

static struct { FUNCTIONS(AS_MEMBER) } driver;

// The driver numbers its errors as the runtime does.
#define DRIVER(call) cuda_ok((cudaError_t)driver.call, #call, error)

static struct {
    OwnKernel keys;
    Program program;
    CUfunction function;
    int registers, static_shared, most_threads;
    Inputs inputs;
    size_t offsets[MOST_INPUTS + 1]; // of the buffers within a worker's share, then its size
    Pool first_contents, buffers;
} own = {.first_contents.memory = MEMORY_DEVICE, .buffers.memory = MEMORY_DEVICE};

static size_t worker_bytes(void) {
    return own.offsets[own.inputs.count];
}

static bool load_module(const Device *device, Error *error) {
    char log[800] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}; // NOLINT(performance-no-int-to-ptr): as CUDA asks
    CUmodule module = NULL;
    if (!DRIVER(cuModuleLoadDataEx(&module, own.program.image, COUNT_OF(options), options, values)))
        return FAIL_IN(error, "%s%s%s", own.keys.file, *log ? ": " : "", trim(log));
    return DRIVER(cuModuleGetFunction(&own.function, module, own.program.symbol)) &&
           DRIVER(cuFuncGetAttribute(&own.registers, CU_FUNC_ATTRIBUTE_NUM_REGS, own.function)) &&
           DRIVER(cuFuncGetAttribute(&own.static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                     own.function)) &&
           DRIVER(cuFuncGetAttribute(&own.most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                                     own.function)) &&
           DRIVER(cuFuncSetAttribute(own.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                     device->shared_per_block - own.static_shared));
}

static bool upload_first_contents(Error *error) {
    for (int i = 0; i < own.inputs.count; i++)
        own.offsets[i + 1] =
            own.offsets[i] +
            roundup((size_t)own.inputs.at[i].count * own.inputs.at[i].type->size, BUFFER_ALIGNMENT);
    if (worker_bytes() == 0)
        return true;
    if (!pool_reserve(&own.first_contents, worker_bytes(), error))
        return false;
    char *contents = NEW(char, worker_bytes());
    for (int i = 0; i < own.inputs.count; i++)
        input_fill(&own.inputs.at[i], (uint32_t)i, contents + own.offsets[i]);
    bool ok = CUDA(cudaMemcpy(own.first_contents.bytes, contents, worker_bytes(),
                              cudaMemcpyHostToDevice)) &&
              CUDA(cudaDeviceSynchronize());
    free(contents);
    return ok;
}

bool own_load(const Point *point, const Device *device, Error *error) {
    const OwnKernel *wanted = &point->own;
    if (own.function && strcmp(own.keys.file, wanted->file) == 0 &&
        strcmp(own.keys.function, wanted->function) == 0 &&
        strcmp(own.keys.arguments, wanted->arguments) == 0)
        return true;
    program_free(&own.program);
    own.keys = *wanted;
    own.inputs = point_inputs(point);
    return program_build(&own.program, wanted, device->compute_capability, error) &&
           library_load("libcuda.so.1", (const char *const[]){FUNCTIONS(AS_NAME) NULL}, &driver,
                        error) &&
           own_times_start(error) && load_module(device, error) && upload_first_contents(error);
}

const char *own_symbol(void) {
    return own.program.symbol;
}

bool own_inspect(const Work *work, Alone *alone, Error *error) {
    alone->footprint =
        (Footprint){(int)work->block, (int)work->shared + own.static_shared, own.registers};
    return DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &alone->blocks_per_sm, own.function, (int)work->block, (size_t)work->shared));
}

bool own_fits(const Plan *plan, const Device *device, Error *error) {
    for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++) {
        if (task->work.kernel == KERNEL_OWN && task->work.block > own.most_threads)
            return FAIL(
                error, "this kernel, with %d registers a thread, allows at most %d threads a block",
                own.registers, own.most_threads);
        if (task->work.kernel == KERNEL_OWN &&
            task->work.shared + own.static_shared > device->shared_per_block)
            return FAIL(
                error, "with this kernel's own %s, shared is over the device's limit of %s a block",
                about_size(own.static_shared).text, about_size(device->shared_per_block).text);
    }
    int64_t needed =
        (int64_t)worker_bytes() * (plan->worker_count + 1) + device_bytes(plan, device);
    return needed <= device->memory_bytes ||
           FAIL(error, "the kernel's buffers need %s, over this device's %s",
                about_size(needed).text, about_size(device->memory_bytes).text);
}

static char *buffers_of(int worker) {
    return (char *)own.buffers.bytes + (size_t)worker * worker_bytes();
}

bool own_reserve(int workers, Error *error) {
    return pool_reserve(&own.buffers, (size_t)workers * worker_bytes(), error);
}

// Each copy doubles the workers that are done.
bool own_refill(int workers, cudaStream_t stream, Error *error) {
    bool ok = true;
    for (int done = 0, more = 1; ok && worker_bytes() > 0 && done < workers; done += more) {
        more = MAX(1, MIN(done, workers - done));
        ok = CUDA(cudaMemcpyAsync(buffers_of(done),
                                  done ? own.buffers.bytes : own.first_contents.bytes,
                                  (size_t)more * worker_bytes(), cudaMemcpyDeviceToDevice, stream));
    }
    return ok;
}

cudaError_t own_launch(const Work *work, int worker, cudaStream_t stream) {
    uint64_t values[MOST_INPUTS];
    void *arguments[MOST_INPUTS];
    for (int i = 0; i < own.inputs.count; i++) {
        const Input *input = &own.inputs.at[i];
        int64_t named = input->fill == FILL_STREAM ? worker
                        : input->fill == FILL_GRID ? work->grid
                                                   : work->block;
        arguments[i] = &values[i];
        if (input->count > 0)
            values[i] = (uintptr_t)(buffers_of(worker) + own.offsets[i]);
        else
            type_store(input->type, input->fill == FILL_NUMBER ? input->number : (long double)named,
                       &values[i]);
    }
    return (cudaError_t)driver.cuLaunchKernel(own.function, (unsigned)work->grid, 1, 1,
                                              (unsigned)work->block, 1, 1, (unsigned)work->shared,
                                              stream, arguments, NULL);
}
