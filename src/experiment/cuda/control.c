#include "experiment/cuda/control.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiment/cuda/check.h"
#include "experiment/cuda/spin.h"

static const dim3 block = {WORKLIST_BLOCK, 1, 1};

static dim3 grid_for(uint32_t count) {
    return (dim3){howmany(count, WORKLIST_BLOCK), 1, 1};
}

// The list only shrinks, so the last count that the host knows gives enough blocks.
static bool launch_passes(Loop *loop, uint32_t count, const void *last_kernel, cudaStream_t stream,
                          Error *error) {
    void *arguments[] = {&loop->list};
    bool ok = true;
    for (int left = loop->every; ok && left > 0; left--)
        ok = CUDA(cudaLaunchKernel(advance_kernel, grid_for(count), block, arguments, 0, stream)) &&
             CUDA(cudaLaunchKernel(left > 1 ? gather_kernel : last_kernel, grid_for(count), block,
                                   arguments, 0, stream));
    return ok;
}

static bool loop_with_copies(Loop *loop, Error *error) {
    loop->copy_count = 0;
    for (uint32_t count = loop->items; count > 0;) {
        if (!launch_passes(loop, count, gather_kernel, NULL, error))
            return false;
        int64_t called = now_ns();
        if (!CUDA(
                cudaMemcpy(&count, &loop->list.state->count, sizeof count, cudaMemcpyDeviceToHost)))
            return false;
        PUSH(loop->copies, loop->copy_count, ((CallTime){called, now_ns()}));
    }
    return true;
}

static bool loop_with_flag(Loop *loop, Error *error) {
    *loop->list.flag = 0;
    for (uint32_t count = loop->items, passes = 1; count > 0; passes++) {
        if (!launch_passes(loop, count, gather_kernel, NULL, error))
            return false;
        for (Spin spin = spin_begin(NULL); *loop->list.flag >> 32 != passes;)
            if (!spin_goes_on(&spin, error))
                return false;
        count = (uint32_t)*loop->list.flag;
    }
    return CUDA(cudaStreamSynchronize(NULL));
}

#if HAS_WHILE_NODES
static cudaError_t add_node(cudaGraph_t graph, struct cudaGraphNodeParams *parameters) {
    cudaGraphNode_t node = NULL;
#if CUDART_VERSION >= 13000
    return cudaGraphAddNode(&node, graph, NULL, NULL, 0, parameters);
#else
    return cudaGraphAddNode(&node, graph, NULL, 0, parameters);
#endif
}

static bool capture_body(Loop *loop, cudaGraph_t body, Error *error) {
    cudaStream_t stream = NULL;
    return CUDA(cudaStreamCreate(&stream)) &&
           CUDA(cudaStreamBeginCaptureToGraph(stream, body, NULL, NULL, 0,
                                              cudaStreamCaptureModeGlobal)) &&
           launch_passes(loop, loop->items, gather_and_decide_kernel, stream, error) &&
           CUDA(cudaStreamEndCapture(stream, &body)) && CUDA(cudaStreamDestroy(stream));
}

static bool build_while_graph(Loop *loop, Error *error) {
    cudaGraph_t graph = NULL;
    if (!CUDA(cudaGraphCreate(&graph, 0)) ||
        !CUDA(cudaGraphConditionalHandleCreate(&loop->list.condition, graph, 1,
                                               cudaGraphCondAssignDefault)))
        return false;
    struct cudaGraphNodeParams node = {.type = cudaGraphNodeTypeConditional};
    node.conditional.handle = loop->list.condition;
    node.conditional.type = cudaGraphCondTypeWhile;
    node.conditional.size = 1;
    return cuda_ok(add_node(graph, &node), "adding a WHILE node", error) &&
           capture_body(loop, node.conditional.phGraph_out[0], error) &&
           CUDA(cudaGraphInstantiate(&loop->graph, graph, 0)) && CUDA(cudaGraphDestroy(graph));
}

#endif

static bool needs_while_node(Control control) {
    return control == CONTROL_WHILE || control == CONTROL_UNROLLED;
}

bool control_is_built(Control control, Error *error) {
    return HAS_WHILE_NODES || !needs_while_node(control) ||
           FAIL(error, "a graph's WHILE node needs CUDA 12.4, and streamlab was built with an "
                       "older toolkit");
}

bool control_open(Loop *loop, const Device *device, Error *error) {
#if HAS_WHILE_NODES
    if (needs_while_node(loop->control))
        return build_while_graph(loop, error);
#endif
    int each_sm = 0;
    bool ok = CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each_sm, persistent_kernel,
                                                                 WORKLIST_BLOCK, 0));
    loop->resident_blocks = (unsigned)(each_sm * device->sms);
    return ok;
}

bool control_close(Loop *loop, Error *error) {
    free(loop->copies);
    return !loop->graph || CUDA(cudaGraphExecDestroy(loop->graph));
}

bool control_run(Loop *loop, Error *error) {
    if (loop->control == CONTROL_SYNC || loop->control == CONTROL_BATCHED)
        return loop_with_copies(loop, error);
    if (loop->control == CONTROL_MAPPED)
        return loop_with_flag(loop, error);
    dim3 grid = {MIN(grid_for(loop->items).x, loop->resident_blocks), 1, 1};
    return (loop->graph ? CUDA(cudaGraphLaunch(loop->graph, NULL))
                        : CUDA(cudaLaunchCooperativeKernel(persistent_kernel, grid, block,
                                                           (void *[]){&loop->list}, 0, NULL))) &&
           CUDA(cudaStreamSynchronize(NULL));
}
