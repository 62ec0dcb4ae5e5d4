// Stretches the keys of eight separate vaults by repeated hashing; a kernel needs only six blocks.
// Fault: the vaults are independent, but all their kernels are in one stream.
// Fix: one stream for each vault.
#include "common.cuh"
#include <cuda_profiler_api.h>

constexpr int VAULTS = 8, PASSES = 36, KEYS = 6 * 128, HASHES = 80000;

__global__ void stretch_keys(unsigned *keys, int hashes) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned key = keys[i] + i;
    for (int h = 0; h < hashes; h++)
        key = (key ^ key >> 15) * 2654435761u + 1;
    keys[i] = key;
}

static void stretch_all(unsigned **keys, cudaStream_t *stream, int streams, int passes) {
    for (int pass = 0; pass < passes; pass++)
        for (int v = 0; v < VAULTS; v++)
            stretch_keys<<<KEYS / 128, 128, 0, stream[v % streams]>>>(keys[v], HASHES); // fault
    MUST(cudaDeviceSynchronize());
}

int main(int argc, char **argv) {
    int streams = wants_fix(argc, argv) ? VAULTS : 1;
    unsigned *keys[VAULTS];
    cudaStream_t stream[VAULTS];
    for (int s = 0; s < streams; s++)
        MUST(cudaStreamCreate(&stream[s]));
    for (int v = 0; v < VAULTS; v++) {
        MUST(cudaMalloc(&keys[v], KEYS * sizeof(unsigned)));
        MUST(cudaMemset(keys[v], v, KEYS * sizeof(unsigned)));
    }
    stretch_all(keys, stream, streams, 2);

    MUST(cudaProfilerStart());
    double start = now_ms();
    stretch_all(keys, stream, streams, PASSES);
    print_elapsed(start);
    MUST(cudaProfilerStop());
}
