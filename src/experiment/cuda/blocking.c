// kind = blocking: one call, timed on an idle device and behind kernels of two lengths.
#include "experiment/cuda/round.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/thread.h"
#include "experiment/cuda/call.h"
#include "experiment/cuda/kernel.h"
#include "experiment/cuda/pool.h"
#include "experiment/cuda/spin.h"
#include "experiment/figures/own_figures.h"
#include "experiment/measure/protocol.h"

// The longer kernel also outlasts a slow call, or a wait could hide inside it.
enum { LONGER = 4 };
#define SETTLING (50 * MICROSECOND)

typedef struct {
    int device;
    cudaStream_t stream;
    Gate *gate;
    int64_t length;
    bool ok;
    Error error;
    atomic_bool done;
} Background;

// On a thread of its own, so that a kernel can be running even when launches block.
static void *launch_background(void *context) {
    Background *background = context;
    Error *error = &background->error;
    background->ok =
        CUDA(cudaSetDevice(background->device)) &&
        CUDA(launch_one_thread(gate_kernel, background->gate,
                               (unsigned long long)background->length, background->stream)) &&
        await_gate(background->gate, background->stream, error);
    background->done = true;
    return NULL;
}

static bool time_call(Caller *caller, double *us, Error *error) {
    if (!cuda_ok(caller_record(caller), "cudaEventRecord", error))
        return false;
    int64_t called = now_ns();
    cudaError_t result = caller_call(caller);
    *us = ns_to_us(now_ns() - called);
    return cuda_ok(result, call_names[caller->call], error);
}

static bool time_behind_kernel(Caller *caller, int64_t length, double *us, Error *error) {
    static Pool mapped = {.memory = MEMORY_PINNED};
    Background background = {.stream = caller->stream, .length = length + SETTLING};
    if (!pool_reserve(&mapped, sizeof(Gate), error) || !CUDA(cudaGetDevice(&background.device)))
        return false;
    background.gate = mapped.bytes;
    *background.gate = (Gate){.state = GATE_QUEUED};
    pthread_t thread;
    if (!thread_start(&thread, launch_background, &background, error))
        return false;
    while (background.gate->state == GATE_QUEUED && !background.done) {
        // The other thread's wait is bounded, so this one is too.
    }
    busy_wait(SETTLING);
    bool ok = time_call(caller, us, error);
    pthread_join(thread, NULL);
    return ok && (background.ok || FAIL(error, "%s", background.error.text));
}

// With a length of 0, on an idle device.
static bool take_time(Caller *caller, int64_t length, double *us, Error *error) {
    return cuda_ok(caller_allocate(caller), "allocating", error) && CUDA(cudaDeviceSynchronize()) &&
           (length > 0 ? time_behind_kernel(caller, length, us, error)
                       : time_call(caller, us, error)) &&
           CUDA(cudaDeviceSynchronize()) && cuda_ok(caller_release(caller), "freeing", error);
}

static bool take_times(Caller *caller, int64_t length, Round *round, Error *error) {
    double *of = round->own.of;
    double behind_short = 0;
    for (int warm = 0; warm <= 1; warm++)
        if (!take_time(caller, 0, &of[BLOCKING_IDLE], error))
            return false;
    int64_t longer = LONGER * MAX(length, llround(of[BLOCKING_IDLE] * MICROSECOND));
    of[BLOCKING_LONG_LENGTH] = ns_to_us(longer);
    bool ok = take_time(caller, length, &behind_short, error) &&
              take_time(caller, longer, &of[BLOCKING_BEHIND_LONG], error);
    round_add_wall(round, behind_short);
    return ok;
}

bool blocking_round(const Point *point, Round *round, Error *error) {
    Caller caller;
    Error later;
    bool ok =
        caller_open(&caller, point, error) && take_times(&caller, point->work.length, round, error);
    return caller_close(&caller, ok ? error : &later) && ok;
}
