#include "experiment/cuda/host_code.h"

#include "base/clock.h"
#include "experiment/cuda/own.h"
#include "experiment/cuda/own_buffers.h"
#include "experiment/cuda/spin.h"
#include "recording/cupti/recorder.h"

#define LEAST_PLUG (20 * MILLISECOND)
enum { FILLS_A_QUEUE = 1000 }; // launches, after which any call waits

static bool call(const Work *work, int worker, cudaStream_t stream, Error *error) {
    return cuda_ok(own_launch(work, worker, stream), own_name(work), error);
}

// `took` gets the call's own time.
static bool call_alone(const Work *work, int worker, cudaStream_t stream, int64_t *took,
                       Error *error) {
    if (!own_buffers_refill(stream, error) || !CUDA(cudaStreamSynchronize(stream)))
        return false;
    int64_t started = now_ns();
    bool ok = call(work, worker, stream, error);
    *took = now_ns() - started;
    return ok && CUDA(cudaDeviceSynchronize());
}

// Its longest kernel stands for them all.
static bool describe_kernels(const Work *work, cudaStream_t stream, const Device *device,
                             Alone *alone, Error *error) {
    const Record *kernels = NULL;
    uint32_t given = 0;
    if (!own_times_take(&kernels, &alone->launches, error) ||
        !recorder_stream(stream, &given, error))
        return false;
    const Record *longest = kernels;
    bool uses_its_stream = false;
    for (int i = 0; i < alone->launches; i++) {
        uses_its_stream |= kernels[i].owner == given;
        if (kernels[i].end - kernels[i].start > longest->end - longest->start)
            longest = &kernels[i];
    }
    if (!uses_its_stream)
        return FAIL(error, "%s launches no kernel in the stream that it is given%s", own_name(work),
                    alone->launches > 0 ? "; a library needs to be told, as by cublasSetStream"
                                        : "");
    alone->grid = (int)longest->amount;
    alone->footprint = (Footprint){longest->block, (int)longest->shared, longest->registers};
    alone->blocks_per_sm = (int)fmax(1, blocks_that_fit(device, alone->footprint));
    return true;
}

// The stream is plugged with a gate kernel. A call that waits for its stream cannot return until
// that kernel has timed out.
static bool find_if_it_waits(const Work *work, Resources *resources, int64_t usual, Alone *alone,
                             Error *error) {
    cudaStream_t stream = resources_join_stream(resources);
    Gate *plug = resources->gate;
    *plug = (Gate){.state = GATE_QUEUED};
    if (!own_buffers_refill(stream, error) ||
        !CUDA(launch_one_thread(gate_kernel, plug, LEAST_PLUG + 3 * usual, stream)) ||
        !await_gate(plug, stream, error))
        return false;
    bool was_plugged = plug->state != GATE_TIMED_OUT; // as it is not where every launch blocks
    bool ok = call(work, 0, stream, error);
    alone->waits = was_plugged && plug->state == GATE_TIMED_OUT && alone->launches < FILLS_A_QUEUE;
    plug->open = 1;
    return ok && CUDA(cudaDeviceSynchronize());
}

bool host_code_inspect(Resources *resources, const Device *device, Alone *alone, Error *error) {
    const Work *work = &resources->plan->tasks[0].work;
    cudaStream_t stream = resources_join_stream(resources);
    int64_t took = 0;
    return call_alone(work, 0, stream, &took, error) && own_times_drop(error) &&
           call_alone(work, 0, stream, &took, error) &&
           describe_kernels(work, stream, device, alone, error) &&
           find_if_it_waits(work, resources, took, alone, error) && own_times_drop(error);
}

static bool can_be_captured(const Work *work, int worker, Error *error) {
    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    if (!CUDA(cudaStreamCreate(&stream)) ||
        !CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)))
        return false;
    cudaError_t called = own_launch(work, worker, stream);
    cudaError_t ended = cudaStreamEndCapture(stream, &graph);
    cudaError_t cause = called != cudaSuccess && called != cudaErrorUnknown ? called
                        : ended != cudaSuccess                              ? ended
                                                                            : called;
    (void)cudaGetLastError(); // a failed capture is an answer
    return (!graph || CUDA(cudaGraphDestroy(graph))) && CUDA(cudaStreamDestroy(stream)) &&
           (cause == cudaSuccess || FAIL(error, "%s cannot be captured in a graph: %s",
                                         own_name(work), cudaGetErrorString(cause)));
}

// The first operation of each step that is a host function, and then NULL.
static const Op *next_host_code(const Plan *plan, int *task) {
    for (; *task < plan->task_count; ++*task)
        for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
            if (op->task == *task && op->action == DO_KERNEL && is_host_code(work_of(plan, op))) {
                ++*task;
                return op;
            }
    return NULL;
}

bool host_code_can_be_queued(const Plan *plan, const AloneTimes *alone_times, Error *error) {
    bool is_graph = plan->captured_count > 0;
    int task = 0;
    for (const Op *op = NULL; (is_graph || plan->gated) && (op = next_host_code(plan, &task));) {
        const Work *work = work_of(plan, op);
        if (alone_times->of[op->task].waits)
            return FAIL(error, "%s waits for the GPU, so it cannot %s", own_name(work),
                        is_graph ? "be captured in a graph" : "be queued behind a gate");
        if (is_graph &&
            !(own_buffers_place(plan, error) && can_be_captured(work, op->worker, error)))
            return false;
    }
    return true;
}

bool host_code_warm_up(Resources *resources, Error *error) {
    const Plan *plan = resources->plan;
    int64_t took = 0;
    int task = 0;
    for (const Op *op = NULL; (op = next_host_code(plan, &task));)
        if (!call_alone(work_of(plan, op), op->worker, resources_join_stream(resources), &took,
                        error))
            return false;
    return true;
}
