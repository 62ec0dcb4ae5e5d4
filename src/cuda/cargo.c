#include "cuda/cargo.h"

#include "gpu/answer.h"

typedef struct {
    uint32_t *words;
    size_t count;
    uint32_t seed; // its kernel's, so that no other chunk or sample has the same words
    uint64_t effort;
} Chunk;

static bool has_cargo(const Rig *rig) {
    return rig->plan->point.kind == KIND_PIPELINE && rig->plan->steps.count > 1 && !rig->warming;
}

static Chunk chunk_of(const Rig *rig, const Op *kernel) {
    char *buffer = rig->on_host[rig->plan->point.work.host_memory] + rig->offsets[kernel->worker];
    size_t bytes = (size_t)rig->plan->steps.at[kernel->step].work.bytes;
    const KernelRecord *record = &rig->records[kernel->slot];
    return (Chunk){(uint32_t *)buffer, bytes / sizeof(uint32_t), (uint32_t)record->seed,
                   record->effort};
}

void cargo_fill(const Rig *rig) {
    const Plan *plan = rig->plan;
    for (const Op *op = plan->ops; has_cargo(rig) && op < plan->ops + plan->op_count; op++) {
        Chunk chunk = op->action == DO_KERNEL ? chunk_of(rig, op) : (Chunk){0};
        for (size_t i = 0; i < chunk.count; i++)
            chunk.words[i] = first_value(chunk.seed, (uint32_t)i);
    }
}

bool cargo_check(const Rig *rig, Error *error) {
    const Plan *plan = rig->plan;
    for (const Op *op = plan->ops; has_cargo(rig) && op < plan->ops + plan->op_count; op++) {
        Chunk chunk = op->action == DO_KERNEL ? chunk_of(rig, op) : (Chunk){0};
        Jump jump = jump_ahead(chunk.effort + 1);
        for (size_t i = 0; i < chunk.count; i++)
            if (chunk.words[i] != jump_apply(jump, first_value(chunk.seed, (uint32_t)i)))
                return FAIL(error, "word %zu of chunk %d came back wrong", i, op->worker);
    }
    return true;
}
