// What the CUDA recipes share. Each gives measure() a function that does so many passes, and
// returns a number that stands for their results.
#pragma once

#include <cuda_profiler_api.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                     \
    do {                                                                \
        if (int status = (int)(call)) {                                 \
            fprintf(stderr, "%s:%d: %d\n", __FILE__, __LINE__, status); \
            exit(1);                                                    \
        }                                                               \
    } while (0)

inline double now_us() {
    using namespace std::chrono;
    return duration<double, std::micro>(steady_clock::now().time_since_epoch()).count();
}

inline void host_work(double us) {
    for (double start = now_us(); now_us() - start < us;) {
    }
}

__device__ inline long long device_ns() {
    long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__device__ inline void device_work(int us) {
    for (long long start = device_ns(); device_ns() - start < 1000LL * us;) {
    }
}

// Updates so many numbers in a way that shows any change of order.
__global__ void step(unsigned *out, const unsigned *in, int count, int us) {
    device_work(us);
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        out[i] = 3 * out[i] + in[i] + 1;
}

inline unsigned *device_numbers(size_t count) {
    unsigned *numbers = nullptr;
    CHECK(cudaMalloc(&numbers, count * sizeof *numbers));
    CHECK(cudaMemset(numbers, 0, count * sizeof *numbers));
    CHECK(cudaDeviceSynchronize());
    return numbers;
}

inline unsigned *pinned_numbers(size_t count) {
    unsigned *numbers = nullptr;
    CHECK(cudaMallocHost(&numbers, count * sizeof *numbers));
    std::fill_n(numbers, count, 0);
    return numbers;
}

inline cudaStream_t new_stream() {
    cudaStream_t stream = nullptr;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

inline cudaEvent_t new_event() {
    cudaEvent_t event = nullptr;
    CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    return event;
}

// Once all the work has ended.
inline unsigned first_of(const unsigned *numbers) {
    unsigned first = 0;
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(&first, numbers, sizeof first, cudaMemcpyDeviceToHost));
    return first;
}

// tests/recipes.py prepares many programs at once, and lets one at a time go on.
inline void await_turn() {
    puts("ready");
    fflush(stdout);
    getchar();
}

// A tracer explains the first of the runs. The quickest counts, as other work only ever slows one.
template <typename Run> int time_runs(Run run, int passes, int runs) {
    double least = 1e18;
    double result = 0;
    for (int i = 0; i < runs; i++) {
        if (i == 0)
            CHECK(cudaProfilerStart());
        double start = now_us();
        result = run(passes);
        least = std::min(least, now_us() - start);
        if (i == 0)
            CHECK(cudaProfilerStop());
    }
    CHECK(cudaGetLastError());
    printf("took %.0f %.17g\n", least, result);
    return 0;
}

template <typename Run> int measure(Run run, int passes) {
    await_turn();
    run(passes);
    return time_runs(run, passes, 3);
}

// For what happens only at a first run.
template <typename Run> int measure_once(Run run) {
    await_turn();
    return time_runs(run, 1, 1);
}
