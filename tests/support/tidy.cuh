// What nvcc declares by itself, for a clang-tidy that is older than the CUDA toolkit.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))

#include <stdlib.h>

#include <cuda_runtime.h>

extern const __device__ uint3 threadIdx, blockIdx, blockDim, gridDim;
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = nullptr);

__device__ void __syncthreads();
__device__ void __threadfence();
__device__ void __trap();
__device__ int __syncthreads_count(int);
__device__ unsigned __reduce_add_sync(unsigned, unsigned);
__device__ float rsqrtf(float), sqrtf(float), fabsf(float), expf(float), log1pf(float), erff(float),
    tanhf(float), normcdfinvf(float), __sinf(float), __cosf(float), __expf(float);
__device__ float fmaxf(float, float), fminf(float, float), powf(float, float),
    fmaf(float, float, float);
__device__ void cudaGraphSetConditional(unsigned long long, unsigned);
__device__ long long clock64();
__device__ void cudaTriggerProgrammaticLaunchCompletion(), cudaGridDependencySynchronize();
template <typename T> __device__ T __ldcg(const T *);
template <typename T, typename U> __device__ T atomicAdd(T *, U);
template <typename T, typename U> __device__ T atomicMin(T *, U);
template <typename T, typename U> __device__ T atomicMax(T *, U);
