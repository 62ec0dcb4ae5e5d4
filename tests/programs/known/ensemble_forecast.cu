// Advances seven independent members of a forecast ensemble, each on its own stream.
// Fault: the error check after every launch synchronises the whole device.
// Fix: check only the launch status, and synchronise once at the end.
#include "common.cuh"

constexpr int MEMBERS = 7, STEPS = 95, BLOCKS = 10, THREADS = 256;

static bool wait_in_checks;

__global__ void advance_member(float *state, float dt) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    wait_us(330);
    state[i] += dt * (1.0f - state[i]);
}

static void check_launch() {
    MUST(cudaGetLastError());
    if (wait_in_checks)
        MUST(cudaDeviceSynchronize()); // fault
}

static void forecast(float **state, cudaStream_t *stream, int steps) {
    for (int step = 0; step < steps; step++)
        for (int m = 0; m < MEMBERS; m++) {
            advance_member<<<BLOCKS, THREADS, 0, stream[m]>>>(state[m], 0.01f * (m + 1));
            check_launch();
        }
    MUST(cudaDeviceSynchronize());
}

int main(int argc, char **argv) {
    wait_in_checks = !wants_fix(argc, argv);
    float *state[MEMBERS];
    cudaStream_t stream[MEMBERS];
    for (int m = 0; m < MEMBERS; m++) {
        MUST(cudaStreamCreate(&stream[m]));
        MUST(cudaMalloc(&state[m], BLOCKS * THREADS * sizeof(float)));
        MUST(cudaMemsetAsync(state[m], 0, BLOCKS * THREADS * sizeof(float), stream[m]));
    }
    forecast(state, stream, 3);

    double start = now_ms();
    forecast(state, stream, STEPS);
    print_elapsed(start);
}
