#include "plan/fit.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"

enum { MOST_REGISTERS = 32 };
#define WORD ((int64_t)sizeof(uint32_t))

int64_t shared_bytes(const Work *work) {
    if (work->kernel == KERNEL_SHARED)
        return MAX(work->shared, 2 * WORD * work->block);
    return MAX(work->shared, work->kernel == KERNEL_SPIN || kernel_is_own(work->kernel) ? 0 : WORD);
}

Footprint footprint_of(const Work *work) {
    return (Footprint){(int)work->block, (int)shared_bytes(work), MOST_REGISTERS};
}

Footprint footprint_of_task(const Task *task) {
    Footprint footprint = footprint_of(&task->work);
    footprint.registers = task->registers > 0 ? task->registers : footprint.registers;
    return footprint;
}

size_t *buffer_offsets(const Plan *plan) {
    size_t *offsets = NEW(size_t, plan->worker_count + 1);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (action_is_work(op->action))
            offsets[op->worker + 1] =
                MAX(offsets[op->worker + 1], (size_t)work_of(plan, op)->bytes);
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

int64_t table_bytes(const Device *device) {
    int64_t bytes = 4 * KIB;
    while (bytes < TABLE_OVER_CACHE * device->l2_bytes)
        bytes *= 2;
    return bytes;
}

// Threads race, so each may be at its own peak at the same time. What the pool frees is free only
// once its stream has got that far, so there every worker may be.
int64_t peak_allocated(const Plan *plan, bool pooled) {
    int64_t *sizes = NEW(int64_t, plan->allocation_count);
    int owners = pooled ? plan->worker_count : plan->thread_count;
    int64_t *held = NEW(int64_t, 2 * owners);
    int64_t *peaks = held + owners;
    int64_t total = 0;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        int sign = actions[op->action].allocates;
        if (sign != 0 && sizes[op->slot] == 0 && actions[op->action].pooled != pooled)
            sizes[op->slot] = NONE; // of the other kind, whichever call frees it
        if (sign == 0 || sizes[op->slot] == NONE)
            continue;
        if (sizes[op->slot] == 0) {
            sizes[op->slot] = work_of(plan, op)->bytes;
            total += sign < 0 ? sizes[op->slot] : 0; // allocated before the timing
        }
        int owner = pooled ? op->worker : op->thread;
        held[owner] += sign * sizes[op->slot];
        peaks[owner] = MAX(peaks[owner], held[owner]);
    }
    for (int owner = 0; owner < owners; owner++)
        total += peaks[owner];
    free(sizes);
    free(held);
    return total;
}

int64_t device_bytes(const Plan *plan, const Device *device) {
    bool has_table = false;
    for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++)
        has_table |= task->work.kernel == KERNEL_MEMORY;
    return buffer_bytes(plan) + peak_allocated(plan, false) + peak_allocated(plan, true) +
           (has_table ? table_bytes(device) : 0);
}

bool kernel_fits(const Work *work, const Device *device, Error *error) {
    if (work->block > device->threads_per_block)
        return FAIL(error, "block = %ld is over this device's limit of %d threads a block",
                    (long)work->block, device->threads_per_block);
    if (work->cluster > 1 && !has_clusters(device))
        return FAIL(error, "clusters need compute capability 9.0, and this device has %s",
                    device->compute_capability);
    if (shared_bytes(work) > device->shared_per_block)
        return FAIL(error, "shared = %s is over this device's limit of %s a block",
                    quantity_text(QUANTITY_SIZE, shared_bytes(work)).text,
                    quantity_text(QUANTITY_SIZE, device->shared_per_block).text);
    return blocks_that_fit(device, footprint_of(work)) > 0 ||
           FAIL(error, "one block needs more than an SM of this device has");
}

bool plan_fits(const Plan *plan, const Device *device, Error *error) {
    if (plan->dependent_launch && !has_dependent_launch(device))
        return FAIL(error, "dependent launch needs compute capability 9.0, and this device has %s",
                    device->compute_capability);
    if (plan->partition > 0 && !partition_fits(device, plan->partition, error))
        return false;
    for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++)
        if (task->action == DO_KERNEL && !kernel_fits(&task->work, device, error))
            return false;
    int64_t needed = device_bytes(plan, device);
    return needed <= device->memory_bytes ||
           FAIL(error,
                "the streams' buffers and allocations need %s at once, over this device's %s",
                about_size(needed).text, about_size(device->memory_bytes).text);
}
