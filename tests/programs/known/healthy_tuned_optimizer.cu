// Tries block sizes for a momentum update in a slow tuning phase, then runs the best between
// cudaProfilerStart and Stop. No fault: the allocations, pageable copies and waits all belong to
// tuning; the marked region keeps the GPU full.
#include "common.cuh"
#include <cuda_profiler_api.h>
#include <vector>

constexpr int TRIALS = 20, STEPS = 330;
constexpr size_t WEIGHTS = 64 << 20, TRIAL_WEIGHTS = 2 << 20;

__global__ void momentum_update(float *weights, float *velocity) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    float v = 0.9f * velocity[i] + 0.01f * (1.0f - weights[i]);
    velocity[i] = v;
    weights[i] += v;
}

static double time_trial(int block, const std::vector<float> &sample) {
    float *trial;
    MUST(cudaMalloc(&trial, sample.size() * sizeof(float)));
    MUST(cudaMemcpy(trial, sample.data(), sample.size() * sizeof(float), cudaMemcpyHostToDevice));
    MUST(cudaDeviceSynchronize());
    double start = now_ms();
    momentum_update<<<TRIAL_WEIGHTS / block, block>>>(trial, trial + TRIAL_WEIGHTS);
    MUST(cudaDeviceSynchronize());
    double took = now_ms() - start;
    MUST(cudaFree(trial));
    host_work_ms(2); // checks the trial against a reference
    return took;
}

static int best_block_size() {
    std::vector<float> sample(2 * TRIAL_WEIGHTS, 0.5f);
    int best = 256;
    double best_ms = 1e9;
    for (int trial = 0; trial < TRIALS; trial++)
        for (int block : {128, 256, 512, 1024})
            if (double ms = time_trial(block, sample); ms < best_ms)
                best_ms = ms, best = block;
    return best;
}

int main() {
    int block = best_block_size();
    float *weights;
    cudaStream_t stream;
    MUST(cudaStreamCreate(&stream));
    MUST(cudaMalloc(&weights, 2 * WEIGHTS * sizeof(float)));
    MUST(cudaMemsetAsync(weights, 0, 2 * WEIGHTS * sizeof(float), stream));
    auto optimise = [&](int steps) {
        for (int step = 0; step < steps; step++)
            momentum_update<<<WEIGHTS / block, block, 0, stream>>>(weights, weights + WEIGHTS);
        MUST(cudaDeviceSynchronize());
    };
    optimise(3);

    MUST(cudaProfilerStart());
    double start = now_ms();
    optimise(STEPS);
    print_elapsed(start);
    MUST(cudaProfilerStop());
}
