#include "experiment/cuda/sample.h"

#include "base/clock.h"
#include "core_probe.h"
#include "experiment/cuda/host_threads.h"
#include "experiment/cuda/issue.h"
#include "experiment/cuda/own_buffers.h"
#include "experiment/cuda/pipeline_data.h"
#include "experiment/cuda/streams.h"
#include "experiment/measure/answer.h"

// No two launches share a seed, so output left by an earlier sample is always wrong.
static uint32_t new_seed(void) {
    static uint32_t last;
    return ++last;
}

static size_t record_bytes(const Resources *resources) {
    return (size_t)resources->plan->record_count * sizeof(KernelRecord);
}

static void arm_kernel(Resources *resources, const Op *op) {
    const Plan *plan = resources->plan;
    uint64_t effort = resources->warming ? 0 : resources->alone_times->of[op->task].effort;
    double share =
        op->dependent && effort > 0 ? lead_of(plan, op) / ns_to_us(work_of(plan, op)->length) : 0;
    for (int i = 0; i < plan->workers_a_launch; i++)
        resources->records[op->slot + i] = (KernelRecord){
            .effort = effort,
            .seed = new_seed(),
            .first_start = ULLONG_MAX,
            .lead = (uint64_t)(fmin(1, share) * (double)effort),
        };
}

// A free step with no malloc step before it needs something to free.
static bool arm_allocations(Resources *resources, Error *error) {
    const Plan *plan = resources->plan;
    int next_slot = 0;
    bool renews = resources->pool_bytes > 0 && !(resources->graph && resources->memory_pool);
    if (renews && !stream_pool_renew(&resources->memory_pool, resources->pool_bytes,
                                     resources_join_stream(resources), error))
        return false;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        bool first_use = actions[op->action].allocates && op->slot == next_slot;
        next_slot += first_use;
        if (!first_use || actions[op->action].allocates > 0)
            continue;
        void **allocation = &resources->allocations[op->slot];
        size_t bytes = (size_t)work_of(plan, op)->bytes;
        if (!(actions[op->action].pooled
                  ? CUDA(cudaMallocAsync(allocation, bytes, resources_join_stream(resources)))
                  : CUDA(cudaMalloc(allocation, bytes))))
            return false;
    }
    return true;
}

bool sample_arm(Resources *resources, Error *error) {
    const Plan *plan = resources->plan;
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        if (op->action == DO_KERNEL)
            arm_kernel(resources, op);
        else if (op->action == DO_HOST_FUNCTION)
            resources->host_functions[i].length =
                resources->warming ? 0 : work_of(plan, op)->length;
        else if (op->action == DO_RECORD && op->worker != NONE)
            resources->issued[i] = false;
    }
    pipeline_data_fill(resources);
    *resources->gate = (Gate){.state = GATE_QUEUED};
    return arm_allocations(resources, error) &&
           (!plan_has_own_kernel(plan) ||
            own_buffers_refill(resources_join_stream(resources), error)) &&
           CUDA(cudaMemcpyAsync(resources->arguments.records, resources->records,
                                record_bytes(resources), cudaMemcpyHostToDevice,
                                resources_join_stream(resources))) &&
           CUDA(cudaStreamSynchronize(resources_join_stream(resources)));
}

static bool check_kernel(const Resources *resources, const Op *op, Error *error) {
    const Work *work = &resources->plan->tasks[op->task].work;
    for (int i = 0; i < resources->plan->workers_a_launch; i++) {
        const KernelRecord *record = &resources->records[op->slot + i];
        uint32_t result = resources->results[op->slot + i];
        uint32_t expected = expected_answer((KernelId)work->kernel, (uint32_t)work->block,
                                            record->effort, (uint32_t)record->seed);
        if (result != expected)
            return FAIL(error, "worker %d's %s kernel gave a wrong result: %08x, not %08x",
                        op->worker + i, kernel_names[work->kernel], result, expected);
        if (record->checksum != (unsigned long long)work->grid * expected)
            return FAIL(error, "a block of worker %d's %s kernel gave a wrong result, or none",
                        op->worker + i, kernel_names[work->kernel]);
    }
    return true;
}

bool sample_check(Resources *resources, Error *error) {
    const Plan *plan = resources->plan;
    bool ok = CUDA(cudaMemcpyAsync(resources->records, resources->arguments.records,
                                   record_bytes(resources), cudaMemcpyDeviceToHost,
                                   resources_join_stream(resources))) &&
              CUDA(cudaStreamSynchronize(resources_join_stream(resources)));
    for (const Op *op = plan->ops; ok && op < plan->ops + plan->op_count; op++)
        if (op->action == DO_KERNEL && !op_launches_own_kernel(plan, op))
            ok = check_kernel(resources, op, error);
    return ok && pipeline_data_check(resources, error);
}

static bool end_sample(Resources *resources, Error *error) {
    bool ok = (!resources->threads || host_threads_succeeded(resources->threads, error)) &&
              sample_check(resources, error);
    for (int slot = 0; ok && slot < resources->plan->allocation_count; slot++) {
        ok = !resources->allocations[slot] || CUDA(cudaFree(resources->allocations[slot]));
        resources->allocations[slot] = NULL;
    }
    if (ok && resources->gate->state == GATE_TIMED_OUT)
        return FAIL(error, "the launch queue filled behind the gate; use fewer streams or steps, "
                           "or more connections");
    return ok;
}

bool take_sample(Resources *resources, int64_t *zero, Error *error) {
    const Plan *plan = resources->plan;
    if (!sample_arm(resources, error))
        return false;
    resources->probe = probe_core();
    int64_t go = now_ns();
    if (resources->threads)
        host_threads_go(resources->threads);
    if (!issue_ops(resources, 0, plan->captured_count, plan->op_count, error))
        return false;
    resources->probe = fmax(resources->probe, probe_core());
    int first = plan->gated ? plan->op_count - 2 : plan->captured_count;
    *zero = resources->threads ? go : resources->calls[first].start;
    return end_sample(resources, error);
}

bool take_event_sample(Resources *resources, Enclosed enclosed, double *us, Error *error) {
    const Plan *plan = resources->plan;
    cudaStream_t stream = resources_stream(resources, plan->ops[enclosed.end - 1].stream);
    if (!sample_arm(resources, error))
        return false;
    resources->probe = probe_core();
    if (!issue_ops(resources, 0, plan->captured_count, enclosed.first, error) ||
        !CUDA(cudaEventRecord(resources->start_event, stream)))
        return false;
    if (resources->threads)
        host_threads_go(resources->threads);
    float ms = 0;
    bool ok = issue_ops(resources, 0, enclosed.first, enclosed.end, error) &&
              CUDA(cudaEventRecord(resources->stop_event, stream)) &&
              issue_ops(resources, 0, enclosed.end, plan->op_count, error) &&
              CUDA(cudaEventElapsedTime(&ms, resources->start_event, resources->stop_event));
    resources->probe = fmax(resources->probe, probe_core());
    *us = ms * 1e3;
    return ok && end_sample(resources, error);
}
