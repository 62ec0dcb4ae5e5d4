#include "plan/blocking.h"

HostWait host_wait_of(Action action, HostMemory memory, int64_t bytes) {
    if (!action_is_copy(action) || memory != HOST_PAGEABLE)
        return actions[action].waits;
    if (action == DO_D2H)
        return WAITS_FOR_STREAM;
    return bytes > LARGEST_INLINE_UPLOAD ? WAITS_FOR_STAGING : WAITS_FOR_NOTHING;
}

HostWait op_host_wait(const Plan *plan, const Op *op) {
    if (op->never_waits || op_is_in_graph(op))
        return WAITS_FOR_NOTHING;
    if (op->drains && !op_is_queued(op))
        return WAITS_FOR_DEVICE;
    if (plan->startup.launch_blocking && (op->action == DO_KERNEL || op->action == DO_GRAPH))
        return WAITS_FOR_STREAM;
    const Work *work = work_of(plan, op);
    HostWait wait = host_wait_of(op->action, (HostMemory)work->host_memory, work->bytes);
    // cudaMemcpy from pageable memory returns once the bytes are staged, and from pinned memory
    // once they have arrived.
    if (op->synchronous && wait == WAITS_FOR_NOTHING)
        return work->host_memory == HOST_PAGEABLE ? WAITS_FOR_STAGING : WAITS_FOR_STREAM;
    return wait;
}
