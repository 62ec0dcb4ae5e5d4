#include "cuda/issue.h"

#include "base/ticks.h"
#include "cuda/crew.h"
#include "cuda/own.h"
#include "cuda/spin.h"

// The gate gives up long after all the work could have been queued.
#define GATE_LIMIT (250 * MILLISECOND)
#define GATE_LIMIT_AN_OP (100 * MICROSECOND)
#define GATE_SETTLING (30 * MICROSECOND)

// A pipeline warms up with next to no data, as it has so much.
static size_t bytes_to_move(const Rig *rig, const Work *work) {
    return rig->warming && rig->plan->point.kind == KIND_PIPELINE ? DATA_ENTRY_BYTES
                                                                  : (size_t)work->bytes;
}

static cudaError_t launch(const Rig *rig, const Op *op, const Work *work, cudaStream_t stream) {
    static const Work empty = {KERNEL_SPIN, .grid = 1, .block = 1};
    if (work->kernel == KERNEL_OWN && !rig->warming)
        return own_launch(work, op->worker, stream);
    work = work->kernel == KERNEL_OWN ? &empty : work;
    KernelArguments arguments = rig->arguments;
    arguments.records += op->slot;
    arguments.results += op->slot;
    if (work->kernel == KERNEL_DATA) {
        arguments.data = rig->on_device + rig->offsets[op->worker];
        arguments.data_entries = bytes_to_move(rig, work) / DATA_ENTRY_BYTES;
    }
    return kernel_launch(work, rig->plan->workers_a_launch, &arguments, stream);
}

static cudaError_t copy(const Rig *rig, const Op *op, const Work *work, cudaStream_t stream) {
    char *on_device = rig->on_device + rig->offsets[op->worker];
    char *on_host = rig->on_host[work->host_memory] + rig->offsets[op->worker];
    size_t bytes = bytes_to_move(rig, work);
    return op->action == DO_H2D
               ? cudaMemcpyAsync(on_device, on_host, bytes, cudaMemcpyHostToDevice, stream)
               : cudaMemcpyAsync(on_host, on_device, bytes, cudaMemcpyDeviceToHost, stream);
}

static cudaError_t free_allocation(Rig *rig, int slot) {
    void *allocation = rig->allocations[slot];
    rig->allocations[slot] = NULL;
    return cudaFree(allocation);
}

static cudaError_t issue_step(Rig *rig, const Op *op, cudaStream_t stream) {
    const Work *work = &rig->plan->steps.at[op->step].work;
    switch (op->action) {
    case DO_KERNEL:
        return launch(rig, op, work, stream);
    case DO_H2D:
    case DO_D2H:
        return copy(rig, op, work, stream);
    case DO_MEMSET:
        return cudaMemsetAsync(rig->on_device + rig->offsets[op->worker], 1, (size_t)work->bytes,
                               stream);
    case DO_EVENT: // a captured record would otherwise only mark a dependency
        return cudaEventRecordWithFlags(rig->events[op->slot], stream,
                                        rig->plan->captured_count ? cudaEventRecordExternal
                                                                  : cudaEventRecordDefault);
    case DO_QUERY:
        return unless_pending(cudaStreamQuery(stream));
    case DO_SYNC:
        return cudaStreamSynchronize(stream);
    case DO_MALLOC:
        return cudaMalloc(&rig->allocations[op->slot], (size_t)work->bytes);
    case DO_FREE:
        return free_allocation(rig, op->slot);
    default:
        busy_wait(rig->warming ? 0 : work->length);
        return cudaSuccess;
    }
}

static cudaError_t issue_op(Rig *rig, const Op *op) {
    const Plan *plan = rig->plan;
    cudaStream_t stream = rig_stream(rig, op->stream);
    switch (op->action) {
    case DO_RECORD:
        return cudaEventRecord(rig->events[op->slot], stream);
    case DO_WAIT:
        return cudaStreamWaitEvent(stream, rig->events[op->slot], 0);
    case DO_RESULT:
        return cudaMemcpyAsync(rig->results, rig->arguments.results,
                               (size_t)plan_result_bytes(plan), cudaMemcpyDeviceToHost, stream);
    case DO_FINISH:
        return cudaStreamSynchronize(stream);
    case DO_GATE:
        return launch_one_thread(gate_kernel, rig->gate,
                                 GATE_LIMIT + GATE_LIMIT_AN_OP * plan->op_count, stream);
    case DO_RELEASE:
        rig->gate->open = 1;
        return cudaSuccess;
    case DO_GRAPH:
        return cudaGraphLaunch(rig->graph, stream);
    case DO_GATHER:
        crew_gather(rig->crew);
        return cudaSuccess;
    default:
        return issue_step(rig, op, stream);
    }
}

// The clock starts once the gate is running and the last calls have reached the device.
static bool settle_at_gate(const Rig *rig, int64_t *now, Error *error) {
    if (!await_gate(rig->gate, rig_join_stream(rig), error))
        return false;
    busy_wait(GATE_SETTLING);
    *now = now_ticks();
    return true;
}

bool issue_ops(Rig *rig, int thread, int first, int end, Error *error) {
    const Op *ops = rig->plan->ops;
    Instant before = now_instant();
    int64_t now = now_ticks(); // one reading ends a call and starts the next
    for (int i = first; i < end; i++) {
        if (ops[i].thread != thread)
            continue;
        if (ops[i].action == DO_RELEASE && !settle_at_gate(rig, &now, error))
            return false;
        int64_t start = now;
        cudaError_t result = issue_op(rig, &ops[i]);
        now = now_ticks();
        rig->calls[i] = (CallTime){start, now};
        if (result != cudaSuccess)
            return cuda_ok(result, action_call(ops[i].action), error);
    }
    Instant after = now_instant();
    for (int i = first; i < end; i++)
        if (ops[i].thread == thread)
            rig->calls[i] = (CallTime){ticks_to_ns(before, after, rig->calls[i].start),
                                       ticks_to_ns(before, after, rig->calls[i].end)};
    return true;
}

bool build_graph(Rig *rig, Error *error) {
    cudaStream_t origin = rig_join_stream(rig);
    cudaGraph_t graph = NULL;
    return CUDA(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal)) &&
           issue_ops(rig, 0, 0, rig->plan->captured_count, error) &&
           CUDA(cudaStreamEndCapture(origin, &graph)) &&
           CUDA(cudaGraphInstantiate(&rig->graph, graph, 0)) && CUDA(cudaGraphDestroy(graph)) &&
           CUDA(cudaGraphUpload(rig->graph, origin)) && CUDA(cudaStreamSynchronize(origin));
}
