// One stream demodulates blocks of signal into a ring of four slots and another decodes them,
// linked by events. No fault: the kernels are narrow, but each carries state from the block before,
// and the two stages overlap fully.
#include "common.cuh"

constexpr int SLOTS = 4, SIGNAL_BLOCKS = 220, CARRIERS = 4 * 128;

__global__ void demodulate(float *phase, float *symbols) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    wait_us(900);
    phase[i] += 0.001f * i;
    symbols[i] = __cosf(phase[i]);
}

__global__ void decode_symbols(const float *symbols, float *path_metric) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    wait_us(880);
    path_metric[i] = 0.9f * path_metric[i] + symbols[i];
}

static float *zeroed_floats(int count) {
    float *buffer;
    MUST(cudaMalloc(&buffer, count * sizeof(float)));
    MUST(cudaMemset(buffer, 0, count * sizeof(float)));
    return buffer;
}

int main() {
    float *phase = zeroed_floats(CARRIERS), *path_metric = zeroed_floats(CARRIERS),
          *ring = zeroed_floats(SLOTS * CARRIERS);
    cudaStream_t producer, consumer;
    cudaEvent_t filled[SLOTS], drained[SLOTS];
    MUST(cudaStreamCreate(&producer));
    MUST(cudaStreamCreate(&consumer));
    for (int slot = 0; slot < SLOTS; slot++) {
        MUST(cudaEventCreateWithFlags(&filled[slot], cudaEventDisableTiming));
        MUST(cudaEventCreateWithFlags(&drained[slot], cudaEventDisableTiming));
    }

    auto receive = [&](int blocks) {
        for (int b = 0; b < blocks; b++) {
            int slot = b % SLOTS;
            MUST(cudaStreamWaitEvent(producer, drained[slot]));
            demodulate<<<CARRIERS / 128, 128, 0, producer>>>(phase, ring + slot * CARRIERS);
            MUST(cudaEventRecord(filled[slot], producer));
            MUST(cudaStreamWaitEvent(consumer, filled[slot]));
            decode_symbols<<<CARRIERS / 128, 128, 0, consumer>>>(ring + slot * CARRIERS,
                                                                 path_metric);
            MUST(cudaEventRecord(drained[slot], consumer));
        }
        MUST(cudaDeviceSynchronize());
    };
    receive(SLOTS);

    double start = now_ms();
    receive(SIGNAL_BLOCKS);
    print_elapsed(start);
}
