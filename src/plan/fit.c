#include "plan/fit.h"

#include <sys/param.h>

#include "base/alloc.h"

enum { MOST_REGISTERS = 32 };
#define WORD ((int64_t)sizeof(uint32_t))

int64_t shared_bytes(const Work *work) {
    if (work->kernel == KERNEL_SHARED)
        return MAX(work->shared, 2 * WORD * work->block);
    return MAX(work->shared, work->kernel == KERNEL_SPIN || work->kernel == KERNEL_OWN ? 0 : WORD);
}

Footprint footprint_of(const Work *work) {
    return (Footprint){(int)work->block, (int)shared_bytes(work), MOST_REGISTERS};
}

size_t *buffer_offsets(const Plan *plan) {
    size_t *offsets = NEW(size_t, plan->worker_count + 1);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (action_is_work(op->action))
            offsets[op->worker + 1] =
                MAX(offsets[op->worker + 1], (size_t)plan->steps.at[op->step].work.bytes);
    for (int worker = 1; worker <= plan->worker_count; worker++)
        offsets[worker] = offsets[worker - 1] + roundup(offsets[worker], BUFFER_ALIGNMENT);
    return offsets;
}

int64_t buffer_bytes(const Plan *plan) {
    size_t *offsets = buffer_offsets(plan);
    int64_t total = (int64_t)offsets[plan->worker_count];
    free(offsets);
    return total;
}

static bool kernel_fits(const Work *work, const Device *device, Error *error) {
    if (work->block > device->threads_per_block)
        return FAIL(error, "block = %ld is over this device's limit of %d threads a block",
                    (long)work->block, device->threads_per_block);
    if (shared_bytes(work) > device->shared_per_block)
        return FAIL(error, "shared = %s is over this device's limit of %s a block",
                    quantity_text(QUANTITY_SIZE, shared_bytes(work)).text,
                    quantity_text(QUANTITY_SIZE, device->shared_per_block).text);
    return blocks_that_fit(device, footprint_of(work)) > 0 ||
           FAIL(error, "one block needs more than an SM of this device has");
}

bool plan_fits(const Plan *plan, const Device *device, Error *error) {
    for (const Step *step = plan->steps.at; step < plan->steps.at + plan->steps.count; step++)
        if (step->action == DO_KERNEL && !kernel_fits(&step->work, device, error))
            return false;
    return buffer_bytes(plan) <= device->memory_bytes ||
           FAIL(error, "the streams' buffers need %s, over this device's %s",
                about_size(buffer_bytes(plan)).text, about_size(device->memory_bytes).text);
}
