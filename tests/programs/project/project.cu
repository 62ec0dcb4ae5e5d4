// A file as it stands in a project, for the tests of kind = own-kernel. Each kernel faults unless
// it is launched as its test asks.
#include <iostream>
#include <vector>

#include <cooperative_groups.h>
#include <cub/cub.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "sizes.h"

#ifndef FACTOR
#define FACTOR 1
#endif

namespace cg = cooperative_groups;

static __device__ void insist(bool truth) {
    if (!truth)
        __trap();
}

__global__ void shaped(int blocks, int threads) {
    insist(gridDim.x == 2 && gridDim.y == 3 && gridDim.z == 4 && blocks == 24);
    insist(blockDim.x == 8 && blockDim.y == TILE_ROWS && blockDim.z == 1 && threads == 32);
}

struct Settings {
    char flag;
    double rate;
    struct {
        short count;
        half scale;
    } inner;
    const int *sevens;
};

__global__ void typed(half scale, const half *ones, __nv_bfloat16 large, Settings settings,
                      float2 pair) {
    insist(__half2float(scale) == -2.5F && __half2float(ones[4095]) == 1 &&
           __bfloat162float(large) == 0x1p100F);
    insist(settings.flag == 3 && settings.rate == 0.25 && settings.inner.count == -4);
    insist(__half2float(settings.inner.scale) == 0.5F && settings.sevens[9] == 7 && pair.x == 1 &&
           pair.y == 2);
}

// Its length goes with FACTOR times `steps`.
template <typename T, int THREADS>
static __global__ void total(const T *values, T *sum, int steps) {
    using Reduce = cub::BlockReduce<T, THREADS>;
    __shared__ typename Reduce::TempStorage storage;
    T all = Reduce(storage).Sum(values[threadIdx.x]);
    for (long long start = clock64(); clock64() - start < 100000LL * FACTOR * steps;) {
    }
    if (threadIdx.x == 0) {
        insist(all == THREADS);
        *sum = all;
    }
}

__global__ void meet(unsigned *arrived) {
    if (threadIdx.x == 0)
        atomicAdd(arrived, 1);
    cg::this_grid().sync();
    insist(*(volatile unsigned *)arrived == gridDim.x);
}

__global__ void clustered(unsigned blocks) {
#if __CUDA_ARCH__ >= 900
    insist(cg::this_cluster().num_blocks() == blocks);
    cg::this_cluster().sync();
#endif
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
__global__ void __cluster_dims__(2, 1, 1) hopper() {
    asm volatile("wgmma.fence.sync.aligned;");
    insist(cg::this_cluster().num_blocks() == 2);
}
#endif

// Launches that run at once spoil each other's scratch.
__device__ volatile int scratch;
__global__ void share_scratch(int *result, int stream) {
    scratch = stream;
    for (long long start = clock64(); clock64() - start < 400000;) {
    }
    *result = scratch;
}

__global__ void tell_time(long long *result) {
    *result = clock64();
}

int main() {
    std::vector<int> sizes = {TILE_ROWS};
    std::cout << sizes.size() << '\n';
}
