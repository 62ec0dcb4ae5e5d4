#include "experiment/cuda/pipeline_data.h"

#include "experiment/measure/answer.h"

typedef struct {
    uint32_t *words;
    size_t count;
    uint32_t seed; // its kernel's, so that no other chunk or sample has the same words
    uint64_t effort;
} Chunk;

static bool has_data(const Resources *resources) {
    return resources->plan->chunked && resources->plan->task_count > 1 && !resources->warming &&
           !plan_has_own_kernel(resources->plan);
}

static Chunk chunk_of(const Resources *resources, const Op *kernel) {
    char *buffer = resources->on_host[resources->plan->tasks[0].work.host_memory] +
                   resources->offsets[kernel->worker];
    size_t bytes = (size_t)resources->plan->tasks[kernel->task].work.bytes;
    const KernelRecord *record = &resources->records[kernel->slot];
    return (Chunk){(uint32_t *)buffer, bytes / sizeof(uint32_t), (uint32_t)record->seed,
                   record->effort};
}

// A spot check takes a word of every page.
static size_t stride_of(const Resources *resources) {
    return resources->spot_check ? 1021 : 1;
}

// So that the last word is always among them.
static size_t first_word(Chunk chunk, size_t stride) {
    return (chunk.count - 1) % stride;
}

void pipeline_data_fill(const Resources *resources) {
    const Plan *plan = resources->plan;
    size_t stride = stride_of(resources);
    for (const Op *op = plan->ops; has_data(resources) && op < plan->ops + plan->op_count; op++) {
        Chunk chunk = op->action == DO_KERNEL ? chunk_of(resources, op) : (Chunk){0};
        for (size_t i = first_word(chunk, stride); i < chunk.count; i += stride)
            chunk.words[i] = first_value(chunk.seed, (uint32_t)i);
    }
}

bool pipeline_data_check(const Resources *resources, Error *error) {
    const Plan *plan = resources->plan;
    size_t stride = stride_of(resources);
    for (const Op *op = plan->ops; has_data(resources) && op < plan->ops + plan->op_count; op++) {
        Chunk chunk = op->action == DO_KERNEL ? chunk_of(resources, op) : (Chunk){0};
        Jump jump = jump_ahead(chunk.effort + 1);
        for (size_t i = first_word(chunk, stride); i < chunk.count; i += stride)
            if (chunk.words[i] != jump_apply(jump, first_value(chunk.seed, (uint32_t)i)))
                return FAIL(error, "word %zu of chunk %d came back wrong", i, op->worker);
    }
    return true;
}
