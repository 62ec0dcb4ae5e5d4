// A kernel in a module of its own, as a library's would be. CUDA loads it at its first launch.
#include "../support/must.cuh"

static __global__ void from_a_library(long long ns) {
    spin_for(ns);
}

void launch_from_library(long long ns, cudaStream_t stream) {
    from_a_library<<<1, 32, 0, stream>>>(ns);
}
