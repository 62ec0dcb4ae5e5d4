// Moves five chemical tracers, each on its own stream, and counts the launches on the device.
// Fault: the small counting kernel goes to stream 0, a barrier for all the blocking worker streams.
// Fix: create the workers with cudaStreamNonBlocking.
#include "common.cuh"

constexpr int TRACERS = 5, STEPS = 70, CELLS = 16 * 192;

__global__ void advect_tracer(float *concentration, float source) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    wait_us(600);
    concentration[i] = 0.98f * concentration[i] + source;
}

__global__ void count_submission(unsigned *submitted) {
    ++*submitted;
}

int main(int argc, char **argv) {
    unsigned flags = wants_fix(argc, argv) ? cudaStreamNonBlocking : cudaStreamDefault;
    float *tracer[TRACERS];
    unsigned *submitted;
    cudaStream_t worker[TRACERS];
    MUST(cudaMalloc(&submitted, sizeof(unsigned)));
    MUST(cudaMemset(submitted, 0, sizeof(unsigned)));
    for (int t = 0; t < TRACERS; t++) {
        MUST(cudaStreamCreateWithFlags(&worker[t], flags));
        MUST(cudaMalloc(&tracer[t], CELLS * sizeof(float)));
        MUST(cudaMemsetAsync(tracer[t], 0, CELLS * sizeof(float), worker[t]));
    }

    auto advance = [&](int steps) {
        for (int step = 0; step < steps; step++)
            for (int t = 0; t < TRACERS; t++) {
                advect_tracer<<<16, 192, 0, worker[t]>>>(tracer[t], 0.1f * t);
                count_submission<<<1, 1>>>(submitted); // fault
            }
        MUST(cudaDeviceSynchronize());
    };
    advance(2);

    double start = now_ms();
    advance(STEPS);
    print_elapsed(start);
}
