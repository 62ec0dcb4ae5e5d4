#include "cuda/tracing_cost.h"

#include <math.h>

#include "base/clock.h"
#include "base/stats.h"
#include "cuda/kernel.h"
#include "cupti/recorder.h"

// The bursts are short enough not to fill the queue.
enum { BURSTS = 21, BURST = 500 };

static bool time_a_launch(void *stamp, cudaStream_t stream, double *us, Error *error) {
    double times[BURSTS];
    bool ok = true;
    for (int burst = 0; ok && burst < BURSTS; burst++) {
        int64_t started = now_ns();
        for (int i = 0; ok && i < BURST; i++)
            ok = CUDA(launch_probe(SMALLEST_PROBE, stamp, stream));
        times[burst] = ns_to_us(now_ns() - started) / BURST;
        ok = ok && CUDA(cudaStreamSynchronize(stream));
    }
    *us = ok ? median(times, BURSTS) : NAN;
    return ok;
}

static void discard(Record record, const char *name) {
    (void)record;
    (void)name;
}

bool tracing_cost(double *us, Error *error) {
    void *stamp = NULL;
    cudaStream_t stream = NULL;
    double plain = 0;
    bool ok = CUDA(cudaMalloc(&stamp, sizeof(unsigned long long))) &&
              CUDA(cudaStreamCreate(&stream)) && time_a_launch(stamp, stream, &plain, error) &&
              recorder_start(RECORD_EVERYTHING, discard, error) &&
              time_a_launch(stamp, stream, us, error);
    *us = fmax(0, *us - plain);
    return ok;
}
