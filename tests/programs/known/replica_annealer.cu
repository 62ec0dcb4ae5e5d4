// Anneals 16 replicas, one stream each: a long one-block heating kernel, then a long cooling
// kernel. Fault: 16 streams share 8 hardware queues, and a waiting second kernel holds up the
// stream queued behind it. Fix: run with CUDA_DEVICE_MAX_CONNECTIONS=32.
#include "common.cuh"

constexpr int REPLICAS = 16, ROUNDS = 18, SPINS = 128;

__global__ void heat_replica(float *spins, float temperature) {
    wait_us(4000);
    spins[threadIdx.x] = temperature * (threadIdx.x % 2 ? 1.0f : -1.0f);
}

__global__ void cool_replica(float *spins) {
    wait_us(4000);
    spins[threadIdx.x] = tanhf(spins[threadIdx.x]);
}

static void anneal(float *spins, cudaStream_t *stream, float temperature) {
    for (int r = 0; r < REPLICAS; r++) {
        heat_replica<<<1, SPINS, 0, stream[r]>>>(spins + r * SPINS, temperature + r); // fault
        cool_replica<<<1, SPINS, 0, stream[r]>>>(spins + r * SPINS);                  // fault
    }
    MUST(cudaDeviceSynchronize());
}

int main() {
    float *spins;
    cudaStream_t stream[REPLICAS];
    MUST(cudaMalloc(&spins, REPLICAS * SPINS * sizeof(float)));
    for (cudaStream_t &s : stream)
        MUST(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
    for (int round = 0; round < 2; round++)
        anneal(spins, stream, 10.0f);

    double start = now_ms();
    for (int round = 0; round < ROUNDS; round++)
        anneal(spins, stream, 10.0f / (round + 1));
    print_elapsed(start);
}
