// Filters six audio tracks on six streams and mixes them on a seventh, joined by events.
// Fault: none in the code; CUDA_LAUNCH_BLOCKING=1 left in the environment makes every launch wait
// for its kernel. Fix: unset the variable.
#include "common.cuh"

constexpr int TRACKS = 6, PERIODS = 80, SAMPLES = 1024;

__global__ void apply_reverb(float *track, int period) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    wait_us(450);
    track[i] = __sinf(0.01f * (i + period));
}

__global__ void mix_down(const float *tracks, float *master) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int t = 0; t < TRACKS; t++)
        sum += tracks[t * SAMPLES + i];
    master[i] = sum / TRACKS;
}

int main() {
    float *tracks, *master;
    cudaStream_t channel[TRACKS], bus;
    cudaEvent_t filtered[TRACKS];
    MUST(cudaMalloc(&tracks, PERIODS * TRACKS * SAMPLES * sizeof(float)));
    MUST(cudaMalloc(&master, PERIODS * SAMPLES * sizeof(float)));
    MUST(cudaStreamCreateWithFlags(&bus, cudaStreamNonBlocking));
    for (int t = 0; t < TRACKS; t++) {
        MUST(cudaStreamCreateWithFlags(&channel[t], cudaStreamNonBlocking));
        MUST(cudaEventCreateWithFlags(&filtered[t], cudaEventDisableTiming));
    }

    auto render = [&](int periods) {
        for (int p = 0; p < periods; p++) {
            float *period = tracks + p * TRACKS * SAMPLES;
            for (int t = 0; t < TRACKS; t++) {
                apply_reverb<<<SAMPLES / 128, 128, 0, channel[t]>>>(period + t * SAMPLES,
                                                                    p); // fault
                MUST(cudaEventRecord(filtered[t], channel[t]));
                MUST(cudaStreamWaitEvent(bus, filtered[t]));
            }
            mix_down<<<SAMPLES / 256, 256, 0, bus>>>(period, master + p * SAMPLES);
        }
        MUST(cudaDeviceSynchronize());
    };
    render(3);

    double start = now_ms();
    render(PERIODS);
    print_elapsed(start);
}
