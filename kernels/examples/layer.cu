// Two kernels of a transformer's layer. They are ordinary kernels, and know nothing of streamlab.
#include <cuda_fp16.h>
#include <mma.h>

constexpr int HEAD_SIZE = 128;
constexpr int WARP = 32;
constexpr int WARPS = 8;
constexpr int EACH = HEAD_SIZE / WARP;

// One new token attends to a cache of `tokens` keys and values. A block serves one head, so a small
// batch leaves most of the GPU idle. Each warp takes every eighth token, with a running softmax.
__global__ void attention(const half *queries, const half *keys, const half *values, half *outputs,
                          int tokens) {
    __shared__ float highests[WARPS], totals[WARPS], sums[WARPS][HEAD_SIZE];
    unsigned warp = threadIdx.x / WARP;
    unsigned first = threadIdx.x % WARP * EACH;
    size_t head = blockIdx.x;
    float highest = -1e30F;
    float total = 0;
    float sum[EACH] = {};
    for (int token = (int)warp; token < tokens; token += WARPS) {
        size_t at = (head * tokens + token) * HEAD_SIZE + first;
        float score = 0;
        for (int i = 0; i < EACH; i++)
            score +=
                __half2float(queries[head * HEAD_SIZE + first + i]) * __half2float(keys[at + i]);
        for (int apart = WARP / 2; apart > 0; apart /= 2)
            score += __shfl_xor_sync(~0U, score, apart);
        score *= rsqrtf(HEAD_SIZE);
        float fade = __expf(fminf(0, highest - score));
        highest = fmaxf(highest, score);
        float weight = __expf(score - highest);
        total = total * fade + weight;
        for (int i = 0; i < EACH; i++)
            sum[i] = sum[i] * fade + weight * __half2float(values[at + i]);
    }
    highests[warp] = highest;
    totals[warp] = total;
    for (int i = 0; i < EACH; i++)
        sums[warp][first + i] = sum[i];
    __syncthreads();
    if (threadIdx.x >= HEAD_SIZE)
        return;
    float merged = 0;
    total = 0;
    for (float each : highests)
        highest = fmaxf(highest, each);
    for (int i = 0; i < WARPS; i++) {
        total += totals[i] * __expf(highests[i] - highest);
        merged += sums[i][threadIdx.x] * __expf(highests[i] - highest);
    }
    outputs[head * HEAD_SIZE + threadIdx.x] = __float2half(merged / total);
}

// C = A B for square matrices, on the tensor cores. Each warp makes a tile of 16 by 16, and a block
// of 32x4x4 threads one of 64 by 64.
__global__ void gemm(const half *a, const half *b, float *c, int size) {
    namespace wmma = nvcuda::wmma;
    constexpr int TILE = 16;
    size_t column = (size_t)(blockIdx.x * blockDim.y + threadIdx.y) * TILE;
    size_t row = (size_t)(blockIdx.y * blockDim.z + threadIdx.z) * TILE;
    wmma::fragment<wmma::matrix_a, TILE, TILE, TILE, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, TILE, TILE, TILE, half, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, TILE, TILE, TILE, float> sum;
    wmma::fill_fragment(sum, 0);
    for (int k = 0; k < size; k += TILE) {
        wmma::load_matrix_sync(left, a + row * size + k, size);
        wmma::load_matrix_sync(right, b + (size_t)k * size + column, size);
        wmma::mma_sync(sum, left, right, sum);
    }
    wmma::store_matrix_sync(c + row * size + column, sum, size, wmma::mem_row_major);
}
