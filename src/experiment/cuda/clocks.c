// The host asks, through mapped memory, and a kernel answers with its time. That time was read
// between the question and the answer, so the quickest exchange bounds the offset.
#include "experiment/cuda/clocks.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/thread.h"
#include "base/units.h"
#include "experiment/cuda/kernel.h"
#include "experiment/cuda/pool.h"
#include "experiment/cuda/spin.h"

#define PATIENCE (20 * SECOND)
#define FRESH (10 * MILLISECOND)

static ClockPair latest;

typedef struct {
    ClockExchange *exchange;
    ClockPair best;
    atomic_bool abandoned;
} Asker;

// On a thread of its own, because with CUDA_LAUNCH_BLOCKING the launch does not return meanwhile.
static void *ask_for_time(void *context) {
    Asker *asker = context;
    int64_t deadline = now_ns() + PATIENCE;
    for (unsigned i = 0; i < EXCHANGES; i++) {
        int64_t asked = now_ns();
        asker->exchange->asked = i + 1;
        while (!asker->exchange->answers[i])
            if (asker->abandoned || now_ns() > deadline)
                return NULL;
        int64_t half_trip = (now_ns() - asked) / 2;
        if (half_trip < asker->best.error)
            asker->best =
                (ClockPair){asked + half_trip, (int64_t)asker->exchange->answers[i], half_trip, 0};
    }
    return NULL;
}

bool clocks_compare(cudaStream_t stream, ClockPair *pair, Error *error) {
    static Pool mapped = {.memory = MEMORY_PINNED};
    if (!pool_reserve(&mapped, sizeof(ClockExchange), error))
        return false;
    memset(mapped.bytes, 0, sizeof(ClockExchange));
    Asker asker = {.exchange = mapped.bytes, .best.error = INT64_MAX};
    pthread_t thread;
    if (!thread_start(&thread, ask_for_time, &asker, error))
        return false;
    bool launched = cuda_ok(launch_one_thread(clock_kernel, asker.exchange, PATIENCE, stream),
                            "launching a kernel", error) &&
                    flush_launches(stream, error);
    asker.abandoned = !launched;
    pthread_join(thread, NULL);
    if (!launched || !CUDA(cudaStreamSynchronize(stream)))
        return false;
    if (!asker.exchange->timer_step || asker.best.error == INT64_MAX)
        return FAIL(error, "the device did not tell its time");
    *pair = asker.best;
    pair->timer_step = (int64_t)asker.exchange->timer_step;
    pair->error += pair->timer_step;
    latest = *pair;
    return true;
}

bool clocks_recall(cudaStream_t stream, ClockPair *pair, Error *error) {
    *pair = latest;
    return now_ns() - latest.host < FRESH || clocks_compare(stream, pair, error);
}

int64_t clocks_to_host(ClockPair before, ClockPair after, int64_t device) {
    int64_t device_elapsed = after.device - before.device;
    double rate =
        device_elapsed > 0 ? (double)(after.host - before.host) / (double)device_elapsed : 1;
    return before.host + llround((double)(device - before.device) * rate);
}
