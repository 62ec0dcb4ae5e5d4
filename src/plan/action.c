#include "plan/action.h"

#include <stddef.h>

const char *const action_names[] = {
    "kernel", "h2d",     "d2h",   "memset", "event", "query",  "sync",
    "malloc", "free",    "cpu",   "record", "wait",  "result", "finish",
    "gate",   "release", "graph", "gather", "d2d",   "call",   NULL,
};

const char *action_call(Action action) {
    static const char *const calls[ACTION_COUNT] = {
        [DO_KERNEL] = "cudaLaunchKernel",
        [DO_H2D] = "cudaMemcpyAsync",
        [DO_D2H] = "cudaMemcpyAsync",
        [DO_MEMSET] = "cudaMemsetAsync",
        [DO_EVENT] = "cudaEventRecord",
        [DO_QUERY] = "cudaStreamQuery",
        [DO_SYNC] = "cudaStreamSynchronize",
        [DO_MALLOC] = "cudaMalloc",
        [DO_FREE] = "cudaFree",
        [DO_CPU] = "CPU work",
        [DO_RECORD] = "cudaEventRecord",
        [DO_WAIT] = "cudaStreamWaitEvent",
        [DO_RESULT] = "cudaMemcpyAsync",
        [DO_FINISH] = "cudaStreamSynchronize",
        [DO_GATE] = "cudaLaunchKernel",
        [DO_RELEASE] = "opening the gate",
        [DO_GRAPH] = "cudaGraphLaunch",
        [DO_GATHER] = "waiting for threads",
        [DO_D2D] = "cudaMemcpyAsync",
        [DO_CALL] = "a CUDA call",
    };
    return calls[action];
}

bool action_is_copy(Action action) {
    return action == DO_H2D || action == DO_D2H;
}

bool action_is_work(Action action) {
    return action == DO_KERNEL || action == DO_MEMSET || action == DO_D2D || action_is_copy(action);
}

bool action_is_queued(Action action) {
    return action_is_work(action) || action == DO_EVENT || action == DO_RECORD ||
           action == DO_WAIT || action == DO_RESULT || action == DO_GATE;
}
