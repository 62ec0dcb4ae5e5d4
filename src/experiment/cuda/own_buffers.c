#include "experiment/cuda/own_buffers.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "experiment/cuda/pool.h"
#include "kernels.h"
#include "plan/fit.h"

enum { DIGEST_BLOCKS = 512, DIGEST_BLOCK = 256 };
// Other bytes lie between a pipeline's chunks on the device. So a kernel that reads beyond its
// chunk always gives other output than in one piece, and not only when it wins a race with the next
// upload.
#define CHUNK_GAP ((size_t)256)
enum { GAP_BYTE = 0x3C };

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
static Buffers both[] = {EMPTY, EMPTY}; // of KERNEL_OWN and KERNEL_OTHER
static Chunks chunks;

static Buffers *buffers_of(int64_t kernel) {
    return &both[kernel == KERNEL_OTHER];
}

static size_t set_bytes(const Buffers *buffers) {
    return buffers->offsets[buffers->inputs.value_count];
}

static size_t all_bytes(const Buffers *buffers) {
    size_t gaps = (size_t)buffers->inputs.value_count * (size_t)chunks.count;
    return (size_t)buffers->set_count * (set_bytes(buffers) + gaps * CHUNK_GAP);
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

void own_buffers_describe(KernelId kernel, const Point *point) {
    Buffers *buffers = buffers_of(kernel);
    Inputs inputs = inputs_of(point, kernel);
    chunks = chunks_of(point);
    buffers->is_filled &= have_same_buffers(&buffers->inputs, &inputs);
    buffers->inputs = inputs;
    for (int i = 0; i < inputs.value_count; i++)
        buffers->offsets[i + 1] =
            buffers->offsets[i] + roundup((size_t)input_bytes(&inputs.values[i]), BUFFER_ALIGNMENT);
}

const Chunks *own_chunks(void) {
    return &chunks;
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
        if (chunks.count > 0 && buffers->set_count > 0) {
            memset(buffers->set_of, 0, sizeof buffers->set_of);
            buffers->set_count = 1;
        }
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

bool own_buffers_place(const Plan *plan, Error *error) {
    bool ok = true;
    deal_sets(plan);
    for (Buffers *buffers = both; ok && buffers < both + COUNT_OF(both); buffers++) {
        if (all_bytes(buffers) == 0)
            continue;
        ok = fill_first_contents(buffers, error) &&
             pool_reserve(&buffers->on_device, all_bytes(buffers), error) &&
             (chunks.count == 0 ||
              (CUDA(cudaMemset(buffers->on_device.bytes, GAP_BYTE, all_bytes(buffers))) &&
               CUDA(cudaDeviceSynchronize())));
        for (HostMemory memory = HOST_PINNED; ok && memory <= HOST_PAGEABLE; memory++)
            ok = !uploads_from(plan, buffers, memory) || fill_sources(buffers, memory, error);
    }
    return ok;
}

// What one worker is given of a buffer.
typedef struct {
    size_t in_set; // where it starts within a set's first contents
    char *on_device;
    size_t bytes;
} Part;

static Part part_of(const Buffers *buffers, int worker, int value) {
    const Input *input = &buffers->inputs.values[value];
    Chunk elements = chunk_elements(&chunks, input, chunk_at(&chunks, worker));
    size_t in_set = buffers->offsets[value] + (size_t)(elements.offset * input->type->size);
    size_t gaps = (size_t)value * (size_t)chunks.count + (input_is_cut(input) ? (size_t)worker : 0);
    size_t set = (size_t)buffers->set_of[worker] * set_bytes(buffers);
    return (Part){in_set, (char *)buffers->on_device.bytes + set + in_set + gaps * CHUNK_GAP,
                  (size_t)(elements.count * input->type->size)};
}

static int parts_in(const Input *input) {
    return input_is_cut(input) ? chunks.count : input->count > 0;
}

static bool refill_chunks(const Buffers *buffers, cudaStream_t stream, Error *error) {
    bool ok = true;
    for (int value = 0; value < buffers->inputs.value_count; value++)
        for (int chunk = 0; ok && chunk < parts_in(&buffers->inputs.values[value]); chunk++) {
            Part part = part_of(buffers, chunk, value);
            ok = CUDA(cudaMemcpyAsync(part.on_device,
                                      (char *)buffers->first_contents.bytes + part.in_set,
                                      part.bytes, cudaMemcpyDeviceToDevice, stream));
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
    return chunks.count > 0 ? refill_chunks(&both[0], stream, error)
                            : refill(&both[0], stream, error) && refill(&both[1], stream, error);
}

// A word's share of the digest depends on its place in the set, and not on how that was cut.
static bool add_to_digest(Part part, void *digest, cudaStream_t stream, Error *error) {
    uint64_t first = part.in_set / sizeof(uint64_t);
    uint64_t count = howmany(part.bytes, sizeof(uint64_t));
    return CUDA(cudaLaunchKernel(digest_kernel, (dim3){DIGEST_BLOCKS, 1, 1},
                                 (dim3){DIGEST_BLOCK, 1, 1},
                                 (void *[]){&part.on_device, &first, &count, &digest}, 0, stream));
}

// Of what follows count, only what comes back is a result. The rest may be a chunk's own scratch.
static bool digest_chunks(const Buffers *buffers, void *digest, cudaStream_t stream, Error *error) {
    bool ok = true;
    for (int value = 0; value < buffers->inputs.value_count; value++) {
        const Input *input = &buffers->inputs.values[value];
        bool is_result = !input_is_cut(input) || (input->direction & DIRECTION_OUT);
        for (int chunk = 0; ok && is_result && chunk < parts_in(input); chunk++)
            ok = add_to_digest(part_of(buffers, chunk, value), digest, stream, error);
    }
    return ok;
}

static bool digest_sets(const Buffers *buffers, void *digest, cudaStream_t stream, Error *error) {
    return add_to_digest((Part){0, buffers->on_device.bytes, all_bytes(buffers)}, digest, stream,
                         error);
}

bool own_buffers_read(Outputs *outputs, cudaStream_t stream, Error *error) {
    static Pool digest = {.memory = MEMORY_DEVICE};
    Outputs now = {.count = 1};
    if (all_bytes(&both[0]) + all_bytes(&both[1]) == 0)
        return true;
    bool ok = pool_reserve(&digest, sizeof now.digest, error) &&
              CUDA(cudaMemsetAsync(digest.bytes, 0, sizeof now.digest, stream)) &&
              (chunks.count > 0 ? digest_chunks(&both[0], digest.bytes, stream, error)
                                : digest_sets(&both[0], digest.bytes, stream, error)) &&
              digest_sets(&both[1], digest.bytes, stream, error) &&
              CUDA(cudaMemcpyAsync(&now.digest, digest.bytes, sizeof now.digest,
                                   cudaMemcpyDeviceToHost, stream)) &&
              CUDA(cudaStreamSynchronize(stream));
    outputs_add(outputs, now);
    return ok;
}

void *own_buffer(KernelId kernel, int worker, int value) {
    return part_of(buffers_of(kernel), worker, value).on_device;
}

static Part copied_part(const Work *copy, int worker) {
    const Buffers *buffers = buffers_of(copy->kernel);
    return part_of(buffers, worker, buffers->inputs.at[copy->buffer - 1].first);
}

void *own_copied_buffer(const Work *copy, int worker) {
    return copied_part(copy, worker).on_device;
}

size_t own_copied_bytes(const Work *copy, int worker) {
    return copied_part(copy, worker).bytes;
}

const void *own_upload_source(const Work *copy, int worker) {
    const Buffers *buffers = buffers_of(copy->kernel);
    return (char *)buffers->sources[copy->host_memory].bytes +
           (size_t)buffers->set_of[worker] * set_bytes(buffers) + copied_part(copy, worker).in_set;
}
