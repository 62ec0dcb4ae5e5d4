// Runs a model too big to keep on the GPU, uploading each layer's weights into one of two slots in
// a copy stream. Fault: an upload waits for the latest layer, which reads the other slot, so copies
// and kernels take turns. Fix: wait only for the layer that last read this slot.
#include "common.cuh"
#include <nvtx3/nvToolsExt.h>

constexpr int LAYERS = 130, BLOCKS = 132, BLOCK = 256;
constexpr size_t LAYER_BYTES = 32 << 20;

__global__ void apply_layer(const float *weights, float *state) {
    wait_us(800);
    int i = blockIdx.x * BLOCK + threadIdx.x;
    state[i] = 0.5f * state[i] + weights[i];
}

struct Slot {
    float *weights;
    cudaEvent_t filled, consumed;
};

int main(int argc, char **argv) {
    bool fixed = wants_fix(argc, argv);
    cudaStream_t copying, computing;
    MUST(cudaStreamCreateWithFlags(&copying, cudaStreamNonBlocking));
    MUST(cudaStreamCreateWithFlags(&computing, cudaStreamNonBlocking));
    float *model, *state;
    MUST(cudaMallocHost(&model, LAYER_BYTES));
    memset(model, 0, LAYER_BYTES);
    MUST(cudaMalloc(&state, BLOCKS * BLOCK * sizeof(float)));
    MUST(cudaMemsetAsync(state, 0, BLOCKS * BLOCK * sizeof(float), computing));
    Slot slots[2];
    for (Slot &slot : slots) {
        MUST(cudaMalloc(&slot.weights, LAYER_BYTES));
        MUST(cudaEventCreateWithFlags(&slot.filled, cudaEventDisableTiming));
        MUST(cudaEventCreateWithFlags(&slot.consumed, cudaEventDisableTiming));
    }

    auto forward = [&](const char *phase, int layers) {
        nvtxRangePushA(phase);
        for (int layer = 0; layer < layers; layer++) {
            Slot &slot = slots[layer % 2], &latest = slots[(layer + 1) % 2];
            MUST(cudaStreamWaitEvent(copying, fixed ? slot.consumed : latest.consumed)); // fault
            MUST(cudaMemcpyAsync(slot.weights, model, LAYER_BYTES, cudaMemcpyHostToDevice,
                                 copying)); // fault
            MUST(cudaEventRecord(slot.filled, copying));
            MUST(cudaStreamWaitEvent(computing, slot.filled));
            apply_layer<<<BLOCKS, BLOCK, 0, computing>>>(slot.weights, state);
            MUST(cudaEventRecord(slot.consumed, computing));
        }
        MUST(cudaDeviceSynchronize());
        nvtxRangePop();
    };
    forward("warm-up", 4);
    double start = now_ms();
    forward("forward", LAYERS);
    print_elapsed(start);
}
