#include "experiment/cuda/issue.h"

#include <sched.h>
#include <sys/param.h>

#include "base/units.h"
#include "experiment/cuda/host_threads.h"
#include "experiment/cuda/own.h"
#include "experiment/cuda/own_buffers.h"
#include "experiment/cuda/spin.h"
#include "experiment/cuda/ticks.h"

#define GATE_SETTLING (30 * MICROSECOND)

// A pipeline warms up with next to no data, as it has so much.
static size_t bytes_to_move(const Resources *resources, const Op *op, const Work *work) {
    size_t bytes = work->buffer ? own_copied_bytes(work, op->worker) : (size_t)work->bytes;
    return resources->warming && resources->plan->chunked ? MIN(bytes, DATA_ENTRY_BYTES) : bytes;
}

static cudaError_t launch(const Resources *resources, const Op *op, const Work *work,
                          cudaStream_t stream) {
    static const Work empty = {KERNEL_SPIN, .grid = 1, .block = 1};
    // A library sets itself up for each new stream, so beside host code a warm-up is the real work.
    if (kernel_is_own(work->kernel) && (!resources->warming || has_host_code()))
        return own_launch(work, op->worker, stream);
    work = kernel_is_own(work->kernel) ? &empty : work;
    KernelArguments arguments = resources->arguments;
    arguments.records += op->slot;
    arguments.results += op->slot;
    if (work->kernel == KERNEL_DATA) {
        arguments.data = resources->on_device + resources->offsets[op->worker];
        arguments.data_entries = bytes_to_move(resources, op, work) / DATA_ENTRY_BYTES;
    }
    return kernel_launch(work, resources->plan->workers_a_launch, op->dependent, &arguments,
                         stream);
}

static cudaError_t copy(const Resources *resources, const Op *op, const Work *work,
                        cudaStream_t stream) {
    void *on_device = work->buffer ? own_copied_buffer(work, op->worker)
                                   : resources->on_device + resources->offsets[op->worker];
    char *on_host = resources->on_host[work->host_memory] + resources->offsets[op->worker];
    size_t bytes = bytes_to_move(resources, op, work);
    return op->action == DO_H2D
               ? cudaMemcpyAsync(on_device,
                                 work->buffer ? own_upload_source(work, op->worker) : on_host,
                                 bytes, cudaMemcpyHostToDevice, stream)
               : cudaMemcpyAsync(on_host, on_device, bytes, cudaMemcpyDeviceToHost, stream);
}

static void *take_allocation(Resources *resources, int slot) {
    void *allocation = resources->allocations[slot];
    resources->allocations[slot] = NULL;
    return allocation;
}

static void run_host_function(void *context) {
    HostFunction *function = context;
    function->ran.start = now_ns();
    busy_wait(function->length);
    function->ran.end = now_ns();
}

static cudaError_t issue_step(Resources *resources, const Op *op, cudaStream_t stream) {
    const Work *work = &resources->plan->tasks[op->task].work;
    switch (op->action) {
    case DO_KERNEL:
        return launch(resources, op, work, stream);
    case DO_H2D:
    case DO_D2H:
        return copy(resources, op, work, stream);
    case DO_MEMSET:
        return cudaMemsetAsync(resources->on_device + resources->offsets[op->worker], 1,
                               (size_t)work->bytes, stream);
    case DO_EVENT: // a captured record would otherwise only mark a dependency
        return cudaEventRecordWithFlags(resources->events[op->slot], stream,
                                        resources->plan->captured_count ? cudaEventRecordExternal
                                                                        : cudaEventRecordDefault);
    case DO_QUERY:
        return unless_pending(cudaStreamQuery(stream));
    case DO_SYNC:
        return cudaStreamSynchronize(stream);
    case DO_MALLOC:
        return cudaMalloc(&resources->allocations[op->slot], (size_t)work->bytes);
    case DO_FREE:
        return cudaFree(take_allocation(resources, op->slot));
    case DO_MALLOC_ASYNC:
        return cudaMallocAsync(&resources->allocations[op->slot], (size_t)work->bytes, stream);
    case DO_FREE_ASYNC:
        return cudaFreeAsync(take_allocation(resources, op->slot), stream);
    case DO_HOST_FUNCTION:
        return cudaLaunchHostFunc(stream, run_host_function,
                                  &resources->host_functions[op - resources->plan->ops]);
    default:
        busy_wait(resources->warming ? 0 : work->length);
        return cudaSuccess;
    }
}

static cudaError_t issue_op(Resources *resources, const Op *op) {
    const Plan *plan = resources->plan;
    cudaStream_t stream = resources_stream(resources, op->stream);
    switch (op->action) {
    case DO_RECORD:
        return cudaEventRecord(resources->events[op->slot], stream);
    case DO_WAIT:
        return cudaStreamWaitEvent(stream, resources->events[op->slot], 0);
    case DO_RESULT:
        return cudaMemcpyAsync(resources->results, resources->arguments.results,
                               (size_t)plan_result_bytes(plan), cudaMemcpyDeviceToHost, stream);
    case DO_FINISH:
        return cudaStreamSynchronize(stream);
    case DO_GATE:
        return launch_one_thread(gate_kernel, resources->gate, plan_gate_limit(plan), stream);
    case DO_RELEASE:
        resources->gate->open = 1;
        return cudaSuccess;
    case DO_GRAPH:
        return cudaGraphLaunch(resources->graph, stream);
    case DO_GATHER:
        host_threads_gather(resources->threads);
        return cudaSuccess;
    default:
        return issue_step(resources, op, stream);
    }
}

// The clock starts once the gate is running and the last calls have reached the device.
static bool settle_at_gate(const Resources *resources, int64_t *now, Error *error) {
    if (!await_gate(resources->gate, resources_join_stream(resources), error))
        return false;
    busy_wait(GATE_SETTLING);
    *now = now_ticks();
    return true;
}

// A thread that fails lets the others go on, so that they can be gathered.
static bool fail_at(Resources *resources, int index, cudaError_t result, Error *error) {
    for (int i = 0; i < resources->plan->op_count; i++)
        resources->issued[i] = true;
    const Op *op = &resources->plan->ops[index];
    const Work *work = work_of(resources->plan, op);
    bool is_users = op->action == DO_KERNEL && is_host_code(work);
    return cuda_ok(result, is_users ? own_name(work) : actions[op->action].call, error);
}

static int64_t await_signal(const Resources *resources, int signal) {
    while (!resources->issued[signal])
        sched_yield();
    return now_ticks();
}

bool issue_ops(Resources *resources, int thread, int first, int end, Error *error) {
    const Op *ops = resources->plan->ops;
    Instant before = now_instant();
    int64_t now = now_ticks(); // one reading ends a call and starts the next
    for (int i = first; i < end; i++) {
        if (ops[i].thread != thread)
            continue;
        if (ops[i].action == DO_RELEASE && !settle_at_gate(resources, &now, error))
            return false;
        int64_t start = ops[i].woken_by == NONE ? now : await_signal(resources, ops[i].woken_by);
        cudaError_t result = issue_op(resources, &ops[i]);
        now = now_ticks();
        resources->calls[i] = (CallTime){start, now};
        if (result != cudaSuccess)
            return fail_at(resources, i, result, error);
        if (ops[i].action == DO_RECORD && ops[i].worker != NONE)
            atomic_store_explicit(&resources->issued[i], true, memory_order_release);
    }
    Instant after = now_instant();
    for (int i = first; i < end; i++)
        if (ops[i].thread == thread)
            resources->calls[i] = (CallTime){ticks_to_ns(before, after, resources->calls[i].start),
                                             ticks_to_ns(before, after, resources->calls[i].end)};
    return true;
}

bool build_graph(Resources *resources, Error *error) {
    cudaStream_t origin = resources_join_stream(resources);
    cudaGraph_t graph = NULL;
    unsigned flags =
        plan_has_priorities(resources->plan) ? cudaGraphInstantiateFlagUseNodePriority : 0;
    return CUDA(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal)) &&
           issue_ops(resources, 0, 0, resources->plan->captured_count, error) &&
           CUDA(cudaStreamEndCapture(origin, &graph)) &&
           CUDA(cudaGraphInstantiate(&resources->graph, graph, flags)) &&
           CUDA(cudaGraphDestroy(graph)) && CUDA(cudaGraphUpload(resources->graph, origin)) &&
           CUDA(cudaStreamSynchronize(origin));
}
