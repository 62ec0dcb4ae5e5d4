// Computes six independent risk measures once, each with its own long kernel on its own stream.
// Fault: each kernel is loaded at its first launch, and the load waits for the kernels already
// running. Fix: run with CUDA_MODULE_LOADING=EAGER.
#include "common.cuh"

constexpr int MEASURES = 6, BOOKS = 4, POSITIONS = 128;

__device__ inline void evaluate(float *out, int ms, float value) {
    wait_us(ms * 1000);
    out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void value_at_risk(float *out) {
    evaluate(out, 34, normcdfinvf(0.99f) * threadIdx.x);
}
__global__ void expected_shortfall(float *out) {
    evaluate(out, 30, expf(-0.01f * threadIdx.x));
}
__global__ void rate_sensitivity(float *out) {
    evaluate(out, 28, powf(1.03f, threadIdx.x));
}
__global__ void credit_exposure(float *out) {
    evaluate(out, 32, log1pf(threadIdx.x));
}
__global__ void liquidity_gap(float *out) {
    evaluate(out, 26, sqrtf(threadIdx.x));
}
__global__ void stress_loss(float *out) {
    evaluate(out, 30, erff(0.02f * threadIdx.x));
}

int main() {
    void (*const measure[MEASURES])(float *) = {value_at_risk,    expected_shortfall,
                                                rate_sensitivity, credit_exposure,
                                                liquidity_gap,    stress_loss};
    float *result[MEASURES];
    cudaStream_t stream[MEASURES];
    for (int m = 0; m < MEASURES; m++) {
        MUST(cudaStreamCreateWithFlags(&stream[m], cudaStreamNonBlocking));
        MUST(cudaMalloc(&result[m], BOOKS * POSITIONS * sizeof(float)));
    }
    MUST(cudaDeviceSynchronize());

    double start = now_ms();
    for (int m = 0; m < MEASURES; m++) {
        measure[m]<<<BOOKS, POSITIONS, 0, stream[m]>>>(result[m]); // fault
        MUST(cudaGetLastError());
    }
    MUST(cudaDeviceSynchronize());
    print_elapsed(start);
}
