#include "experiment/cuda/own_buffers.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "experiment/cuda/pool.h"
#include "kernels.h"
#include "plan/fit.h"

enum { DIGEST_BLOCKS = 512, DIGEST_BLOCK = 256 };

typedef struct {
    Inputs inputs;
    size_t offsets[MOST_INPUTS + 1]; // by value, within a set; then the set's size
    bool is_filled;                  // first_contents suits the inputs
    int set_of[MOST_STREAMS];        // by worker
    int set_count;
    Pool first_contents, on_device;
    Pool sources[2];    // by HostMemory: sets of first contents, to upload
    int source_sets[2]; // how many of those are filled
} Buffers;

#define EMPTY                                                                                   \
    {                                                                                           \
        .first_contents.memory = MEMORY_DEVICE, .on_device.memory = MEMORY_DEVICE, .sources = { \
            [HOST_PINNED].memory = MEMORY_PINNED,                                               \
            [HOST_PAGEABLE].memory = MEMORY_PAGEABLE                                            \
        }                                                                                       \
    }
static Buffers both[] = {EMPTY, EMPTY};

static Buffers *buffers_of(int64_t kernel) {
    return &both[kernel == KERNEL_OTHER];
}

static size_t set_bytes(const Buffers *buffers) {
    return buffers->offsets[buffers->inputs.value_count];
}

// A sweep over a scalar leaves the buffers as they are.
static bool have_same_buffers(const Inputs *one, const Inputs *another) {
    for (int i = 0; i < one->value_count && i < another->value_count; i++) {
        const Input *a = &one->values[i];
        const Input *b = &another->values[i];
        if (a->count != b->count ||
            (a->count > 0 && (a->type != b->type || a->fill != b->fill || a->number != b->number)))
            return false;
    }
    return one->value_count == another->value_count;
}

void own_buffers_describe(KernelId kernel, const OwnKernel *keys) {
    Buffers *buffers = buffers_of(kernel);
    Inputs inputs = inputs_of(keys);
    buffers->is_filled &= have_same_buffers(&buffers->inputs, &inputs);
    buffers->inputs = inputs;
    for (int i = 0; i < inputs.value_count; i++)
        buffers->offsets[i + 1] =
            buffers->offsets[i] + roundup((size_t)input_bytes(&inputs.values[i]), BUFFER_ALIGNMENT);
}

const Inputs *own_inputs(KernelId kernel) {
    return &buffers_of(kernel)->inputs;
}

// In the workers' order, whatever the order of issue, so that any two plans' outputs compare.
static void deal_sets(const Plan *plan) {
    for (Buffers *buffers = both; buffers < both + COUNT_OF(both); buffers++) {
        bool *uses = NEW(bool, plan->worker_count);
        for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
            if (kernel_is_own(work_of(plan, op)->kernel) &&
                buffers_of(work_of(plan, op)->kernel) == buffers)
                uses[op->worker] = true;
        buffers->set_count = 0;
        for (int worker = 0; worker < plan->worker_count; worker++)
            buffers->set_of[worker] = uses[worker] ? buffers->set_count++ : NONE;
        free(uses);
    }
}

static bool uploads_from(const Plan *plan, const Buffers *buffers, HostMemory memory) {
    for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++)
        if (task->action == DO_H2D && task->work.buffer > 0 && task->work.host_memory == memory &&
            buffers_of(task->work.kernel) == buffers)
            return true;
    return false;
}

bool own_buffers_fit(const Plan *plan, const Device *device, Error *error) {
    double on_device = (double)device_bytes(plan, device);
    double on_host = 0;
    deal_sets(plan);
    for (const Buffers *buffers = both; buffers < both + COUNT_OF(both); buffers++) {
        double each = buffers->set_count > 0 ? (double)set_bytes(buffers) : 0;
        int sources =
            uploads_from(plan, buffers, HOST_PINNED) + uploads_from(plan, buffers, HOST_PAGEABLE);
        on_device += each * (buffers->set_count + 1);
        on_host += each * (buffers->set_count * sources + 1);
    }
    if (on_device > (double)device->memory_bytes)
        return FAIL(error, "the kernel's buffers need %s, over this device's %s",
                    about_size((int64_t)on_device).text, about_size(device->memory_bytes).text);
    return host_can_hold((int64_t)on_host, error);
}

static bool fill_first_contents(Buffers *buffers, Error *error) {
    if (buffers->is_filled)
        return true;
    buffers->source_sets[HOST_PINNED] = buffers->source_sets[HOST_PAGEABLE] = 0;
    if (!pool_reserve(&buffers->first_contents, set_bytes(buffers), error))
        return false;
    char *contents = NEW(char, set_bytes(buffers));
    for (int i = 0; i < buffers->inputs.value_count; i++)
        input_fill(&buffers->inputs.values[i], (uint32_t)i, contents + buffers->offsets[i]);
    buffers->is_filled = CUDA(cudaMemcpy(buffers->first_contents.bytes, contents,
                                         set_bytes(buffers), cudaMemcpyHostToDevice)) &&
                         CUDA(cudaDeviceSynchronize());
    free(contents);
    return buffers->is_filled;
}

static bool fill_sources(Buffers *buffers, HostMemory memory, Error *error) {
    Pool *sources = &buffers->sources[memory];
    if (buffers->source_sets[memory] >= buffers->set_count)
        return true;
    buffers->source_sets[memory] = buffers->set_count;
    bool ok = pool_reserve(sources, (size_t)buffers->set_count * set_bytes(buffers), error);
    for (int set = 0; ok && set < buffers->set_count; set++)
        ok = CUDA(cudaMemcpy((char *)sources->bytes + (size_t)set * set_bytes(buffers),
                             buffers->first_contents.bytes, set_bytes(buffers),
                             cudaMemcpyDeviceToHost));
    return ok;
}

static size_t all_bytes(const Buffers *buffers) {
    return (size_t)buffers->set_count * set_bytes(buffers);
}

bool own_buffers_place(const Plan *plan, Error *error) {
    bool ok = true;
    deal_sets(plan);
    for (Buffers *buffers = both; ok && buffers < both + COUNT_OF(both); buffers++) {
        if (all_bytes(buffers) == 0)
            continue;
        ok = fill_first_contents(buffers, error) &&
             pool_reserve(&buffers->on_device, all_bytes(buffers), error);
        for (HostMemory memory = HOST_PINNED; ok && memory <= HOST_PAGEABLE; memory++)
            ok = !uploads_from(plan, buffers, memory) || fill_sources(buffers, memory, error);
    }
    return ok;
}

// Each copy doubles the sets that are done.
static bool refill(const Buffers *buffers, cudaStream_t stream, Error *error) {
    char *sets = buffers->on_device.bytes;
    bool ok = true;
    for (size_t done = 0, more = 0; ok && done < all_bytes(buffers); done += more) {
        more = MAX(set_bytes(buffers), MIN(done, all_bytes(buffers) - done));
        ok = CUDA(cudaMemcpyAsync(sets + done, done ? sets : buffers->first_contents.bytes, more,
                                  cudaMemcpyDeviceToDevice, stream));
    }
    return ok;
}

bool own_buffers_refill(cudaStream_t stream, Error *error) {
    return refill(&both[0], stream, error) && refill(&both[1], stream, error);
}

static bool add_to_digest(const Buffers *buffers, void *digest, cudaStream_t stream, Error *error) {
    void *words = buffers->on_device.bytes;
    uint64_t count = all_bytes(buffers) / sizeof(uint64_t);
    return CUDA(cudaLaunchKernel(digest_kernel, (dim3){DIGEST_BLOCKS, 1, 1},
                                 (dim3){DIGEST_BLOCK, 1, 1}, (void *[]){&words, &count, &digest}, 0,
                                 stream));
}

bool own_buffers_read(Outputs *outputs, cudaStream_t stream, Error *error) {
    static Pool digest = {.memory = MEMORY_DEVICE};
    Outputs now = {.count = 1};
    if (all_bytes(&both[0]) + all_bytes(&both[1]) == 0)
        return true;
    bool ok = pool_reserve(&digest, sizeof now.digest, error) &&
              CUDA(cudaMemsetAsync(digest.bytes, 0, sizeof now.digest, stream)) &&
              add_to_digest(&both[0], digest.bytes, stream, error) &&
              add_to_digest(&both[1], digest.bytes, stream, error) &&
              CUDA(cudaMemcpyAsync(&now.digest, digest.bytes, sizeof now.digest,
                                   cudaMemcpyDeviceToHost, stream)) &&
              CUDA(cudaStreamSynchronize(stream));
    outputs_add(outputs, now);
    return ok;
}

static size_t place_of(const Buffers *buffers, int worker, int value) {
    return (size_t)buffers->set_of[worker] * set_bytes(buffers) + buffers->offsets[value];
}

void *own_buffer(KernelId kernel, int worker, int value) {
    const Buffers *buffers = buffers_of(kernel);
    return (char *)buffers->on_device.bytes + place_of(buffers, worker, value);
}

static int copied_value(const Work *copy) {
    return buffers_of(copy->kernel)->inputs.at[copy->buffer - 1].first;
}

void *own_copied_buffer(const Work *copy, int worker) {
    return own_buffer((KernelId)copy->kernel, worker, copied_value(copy));
}

const void *own_upload_source(const Work *copy, int worker) {
    const Buffers *buffers = buffers_of(copy->kernel);
    return (char *)buffers->sources[copy->host_memory].bytes +
           place_of(buffers, worker, copied_value(copy));
}
