// Uploads detector frames from pinned memory on three streams, bins them 16 to 1 and downloads the
// result. No fault: the SMs are mostly idle, but the upload link is busy all the time.
#include "common.cuh"

constexpr int LANES = 3, RING = 6, FRAMES = 270, BIN = 16;
constexpr size_t PIXELS = 8 << 20, BINNED = PIXELS / BIN;

__global__ void bin_pixels(const float *frame, float *binned) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < BIN; k++)
        sum += frame[k * BINNED + i];
    binned[i] = sum;
}

struct Lane {
    cudaStream_t stream;
    float *frame, *binned, *result;
};

static void process(Lane *lanes, const float *ring, int frames) {
    for (int f = 0; f < frames; f++) {
        Lane &lane = lanes[f % LANES];
        MUST(cudaMemcpyAsync(lane.frame, ring + f % RING * PIXELS, PIXELS * sizeof(float),
                             cudaMemcpyHostToDevice, lane.stream));
        bin_pixels<<<BINNED / 256, 256, 0, lane.stream>>>(lane.frame, lane.binned);
        MUST(cudaMemcpyAsync(lane.result, lane.binned, BINNED * sizeof(float),
                             cudaMemcpyDeviceToHost, lane.stream));
    }
    MUST(cudaDeviceSynchronize());
}

int main() {
    float *ring;
    MUST(cudaMallocHost(&ring, RING * PIXELS * sizeof(float)));
    memset(ring, 0, RING * PIXELS * sizeof(float));
    Lane lanes[LANES];
    for (Lane &lane : lanes) {
        MUST(cudaStreamCreateWithFlags(&lane.stream, cudaStreamNonBlocking));
        MUST(cudaMalloc(&lane.frame, PIXELS * sizeof(float)));
        MUST(cudaMalloc(&lane.binned, BINNED * sizeof(float)));
        MUST(cudaMallocHost(&lane.result, BINNED * sizeof(float)));
    }
    process(lanes, ring, LANES);

    double start = now_ms();
    process(lanes, ring, FRAMES);
    print_elapsed(start);
}
