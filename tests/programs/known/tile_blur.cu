// Blurs image tiles on three streams, rows first and then columns, through a scratch tile.
// Fault: the scratch is allocated and freed for every tile, and cudaFree waits for the device.
// Fix: keep one scratch tile for each stream.
#include "common.cuh"

constexpr int LANES = 3, TILES = 180;
constexpr size_t TILE_BYTES = 4 << 20;

__global__ void blur_rows(const float *tile, float *scratch) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    wait_us(380);
    scratch[i] = 0.5f * (tile[i] + tile[i + 1]);
}

__global__ void blur_columns(const float *scratch, float *tile) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    wait_us(460);
    tile[i] = 0.5f * (scratch[i] + scratch[i ^ 1024]);
}

static void blur(float *tile, float *kept_scratch, cudaStream_t stream) {
    float *scratch = kept_scratch;
    if (!kept_scratch)
        MUST(cudaMalloc(&scratch, TILE_BYTES)); // fault
    blur_rows<<<32, 256, 0, stream>>>(tile, scratch);
    blur_columns<<<32, 256, 0, stream>>>(scratch, tile);
    if (!kept_scratch)
        MUST(cudaFree(scratch)); // fault
}

int main(int argc, char **argv) {
    float *tile[LANES], *scratch[LANES] = {};
    cudaStream_t stream[LANES];
    for (int l = 0; l < LANES; l++) {
        MUST(cudaStreamCreateWithFlags(&stream[l], cudaStreamNonBlocking));
        MUST(cudaMalloc(&tile[l], TILE_BYTES));
        MUST(cudaMemsetAsync(tile[l], 0, TILE_BYTES, stream[l]));
        if (wants_fix(argc, argv))
            MUST(cudaMalloc(&scratch[l], TILE_BYTES));
    }
    for (int l = 0; l < LANES; l++)
        blur(tile[l], scratch[l], stream[l]);
    MUST(cudaDeviceSynchronize());

    double start = now_ms();
    for (int t = 0; t < TILES; t++)
        blur(tile[t % LANES], scratch[t % LANES], stream[t % LANES]);
    MUST(cudaDeviceSynchronize());
    print_elapsed(start);
}
