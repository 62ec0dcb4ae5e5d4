#include "plan/action.h"

#include "base/alloc.h"

#define WORK .queued = true, .work = true
#define MARKER .queued = true, .marker = true
#define COPY TAKES_BYTES | TAKES_HOST_MEMORY, WORK, .copy = true
#define ALLOCATION .needs_host = true, .sets_up = true

const ActionFacts actions[] = {
    [DO_KERNEL] = {"kernel", "cudaLaunchKernel", TAKES_SHAPE | TAKES_LENGTH, WORK},
    [DO_H2D] = {"h2d", "cudaMemcpyAsync", COPY},
    [DO_D2H] = {"d2h", "cudaMemcpyAsync", COPY},
    [DO_MEMSET] = {"memset", "cudaMemsetAsync", TAKES_BYTES, WORK},
    [DO_EVENT] = {"event", "cudaEventRecord", .queued = true},
    [DO_QUERY] = {"query", .call = "cudaStreamQuery"},
    [DO_SYNC] = {"sync", "cudaStreamSynchronize", .waits = WAITS_FOR_STREAM, .needs_host = true},
    [DO_MALLOC] = {"malloc", "cudaMalloc", TAKES_BYTES, ALLOCATION, .allocates = +1},
    [DO_FREE] = {"free", "cudaFree", TAKES_BYTES, WAITS_FOR_DEVICE, ALLOCATION, .allocates = -1},
    [DO_CPU] = {"cpu", "CPU work", TAKES_LENGTH, .needs_host = true},
    [DO_HOST_FUNCTION] = {"hostfn", "cudaLaunchHostFunc", TAKES_LENGTH, .queued = true},
    [DO_MALLOC_ASYNC] = {"malloc_async", "cudaMallocAsync", TAKES_BYTES, .pooled = true,
                         .allocates = +1},
    [DO_FREE_ASYNC] = {"free_async", "cudaFreeAsync", TAKES_BYTES, MARKER, .pooled = true,
                       .allocates = -1},
    [DO_RECORD] = {"record", "cudaEventRecord", TAKES_NAME, MARKER, .step = "signal"},
    [DO_WAIT] = {"wait", "cudaStreamWaitEvent", TAKES_NAME, MARKER},
    [DO_RESULT] = {"result", "cudaMemcpyAsync", .queued = true},
    [DO_FINISH] = {"finish", "cudaStreamSynchronize", .waits = WAITS_FOR_STREAM},
    [DO_GATE] = {"gate", "cudaLaunchKernel", .queued = true},
    [DO_RELEASE] = {"release", .call = "opening the gate"},
    [DO_GRAPH] = {"graph", "cudaGraphLaunch", .marker = true},
    [DO_GATHER] = {"gather", .call = "waiting for threads"},
    [DO_D2D] = {"d2d", "cudaMemcpyAsync", WORK},
    [DO_CALL] = {"call", .call = "a CUDA call"},
    [DO_EVENT_SYNC] = {"event-sync", "cudaEventSynchronize", .waits = WAITS_FOR_EVENT},
    [DO_DEVICE_SYNC] = {"device-sync", "cudaDeviceSynchronize", .waits = WAITS_FOR_DEVICE},
    [DO_WAIT_VALUE] = {"wait-value", "cuStreamWaitValue32", .queued = true},
    [DO_LOAD] = {"load", "cuModuleLoad", .sets_up = true},
    [DO_SET_UP] = {"set-up", "a call that sets something up", .sets_up = true},
    [DO_BUILD_GRAPH] = {"build-graph", "cudaGraphInstantiate", .sets_up = true},
    [DO_JOIN] = {"join", "cudaStreamWaitEvent", MARKER},
    [DO_NOTHING] = {"nothing", .call = "nothing"},
    {0},
};
ONE_ROW_EACH(actions, ACTION_COUNT);
