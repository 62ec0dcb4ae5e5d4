#include "cuda/sample.h"

#include "base/clock.h"
#include "cuda/cargo.h"
#include "cuda/crew.h"
#include "cuda/issue.h"
#include "cuda/own.h"

#include "gpu/answer.h"

// No two launches share a seed, so output left by an earlier sample is always wrong.
static uint32_t new_seed(void) {
    static uint32_t last;
    return ++last;
}

static size_t record_bytes(const Rig *rig) {
    return (size_t)rig->plan->record_count * sizeof(KernelRecord);
}

static void arm_kernel(Rig *rig, const Op *op) {
    for (int i = 0; i < rig->plan->workers_a_launch; i++)
        rig->records[op->slot + i] = (KernelRecord){
            .effort = rig->warming ? 0 : rig->solos->steps[op->step].effort,
            .seed = new_seed(),
            .first_start = ULLONG_MAX,
        };
}

// A free step with no malloc step before it needs something to free.
static bool arm_allocations(Rig *rig, Error *error) {
    const Plan *plan = rig->plan;
    int next_slot = 0;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        bool first_use =
            (op->action == DO_MALLOC || op->action == DO_FREE) && op->slot == next_slot;
        next_slot += first_use;
        if (first_use && op->action == DO_FREE &&
            !CUDA(cudaMalloc(&rig->allocations[op->slot],
                             (size_t)plan->steps.at[op->step].work.bytes)))
            return false;
    }
    return true;
}

bool sample_arm(Rig *rig, Error *error) {
    const Plan *plan = rig->plan;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (op->action == DO_KERNEL)
            arm_kernel(rig, op);
    cargo_fill(rig);
    *rig->gate = (Gate){.state = GATE_QUEUED};
    return arm_allocations(rig, error) &&
           (!plan_has_own_kernel(plan) ||
            own_refill(plan->worker_count, rig_join_stream(rig), error)) &&
           CUDA(cudaMemcpyAsync(rig->arguments.records, rig->records, record_bytes(rig),
                                cudaMemcpyHostToDevice, rig_join_stream(rig))) &&
           CUDA(cudaStreamSynchronize(rig_join_stream(rig)));
}

static bool check_kernel(const Rig *rig, const Op *op, Error *error) {
    const Work *work = &rig->plan->steps.at[op->step].work;
    for (int i = 0; i < rig->plan->workers_a_launch; i++) {
        const KernelRecord *record = &rig->records[op->slot + i];
        uint32_t result = rig->results[op->slot + i];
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

bool sample_check(Rig *rig, Error *error) {
    const Plan *plan = rig->plan;
    bool ok = CUDA(cudaMemcpyAsync(rig->records, rig->arguments.records, record_bytes(rig),
                                   cudaMemcpyDeviceToHost, rig_join_stream(rig))) &&
              CUDA(cudaStreamSynchronize(rig_join_stream(rig)));
    for (const Op *op = plan->ops; ok && op < plan->ops + plan->op_count; op++)
        if (op->action == DO_KERNEL && plan->steps.at[op->step].work.kernel != KERNEL_OWN)
            ok = check_kernel(rig, op, error);
    return ok && cargo_check(rig, error);
}

static bool end_sample(Rig *rig, Error *error) {
    bool ok = (!rig->crew || crew_succeeded(rig->crew, error)) && sample_check(rig, error);
    for (int slot = 0; ok && slot < rig->plan->allocation_count; slot++) {
        ok = !rig->allocations[slot] || CUDA(cudaFree(rig->allocations[slot]));
        rig->allocations[slot] = NULL;
    }
    if (ok && rig->gate->state == GATE_TIMED_OUT)
        return FAIL(error, "the launch queue filled behind the gate; use fewer streams or steps, "
                           "or more connections");
    return ok;
}

bool take_sample(Rig *rig, int64_t *zero, Error *error) {
    const Plan *plan = rig->plan;
    if (!sample_arm(rig, error))
        return false;
    int64_t go = now_ns();
    if (rig->crew)
        crew_go(rig->crew);
    if (!issue_ops(rig, 0, plan->captured_count, plan->op_count, error))
        return false;
    int first = plan->point.launch == LAUNCH_GATED ? plan->op_count - 2 : plan->captured_count;
    *zero = rig->crew ? go : rig->calls[first].start;
    return end_sample(rig, error);
}

bool take_event_sample(Rig *rig, Enclosed enclosed, double *us, Error *error) {
    const Plan *plan = rig->plan;
    cudaStream_t stream = rig_stream(rig, plan->ops[enclosed.end - 1].stream);
    if (!sample_arm(rig, error) ||
        !issue_ops(rig, 0, plan->captured_count, enclosed.first, error) ||
        !CUDA(cudaEventRecord(rig->start_event, stream)))
        return false;
    if (rig->crew)
        crew_go(rig->crew);
    float ms = 0;
    bool ok = issue_ops(rig, 0, enclosed.first, enclosed.end, error) &&
              CUDA(cudaEventRecord(rig->stop_event, stream)) &&
              issue_ops(rig, 0, enclosed.end, plan->op_count, error) &&
              CUDA(cudaEventElapsedTime(&ms, rig->start_event, rig->stop_event));
    *us = ms * 1e3;
    return ok && end_sample(rig, error);
}
