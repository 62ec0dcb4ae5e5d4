// Simulates three cloth patches, each a chain of 2 us constraint kernels on its own stream, joined
// every frame. Fault: the host cannot launch the kernels as fast as the GPU finishes them. Fix:
// capture a whole frame, forks and joins included, in a graph.
#include "common.cuh"
#include <nvtx3/nvToolsExt.h>

constexpr int PATCHES = 3, SWEEPS = 14, FRAMES = 680, POINTS = 512;

__global__ void project_constraints(float *points, float rest_length) {
    wait_us(1);
    points[blockIdx.x * blockDim.x + threadIdx.x] = rest_length;
}

__global__ void stitch_seams(float *points) {
    int i = threadIdx.x;
    points[i] = 0.5f * (points[POINTS + i] + points[2 * POINTS + i]);
}

static float *points;
static cudaStream_t scene, patch[PATCHES];
static cudaEvent_t frame_begun, patch_done[PATCHES];

static void issue_frame() {
    MUST(cudaEventRecord(frame_begun, scene));
    for (int p = 0; p < PATCHES; p++) {
        MUST(cudaStreamWaitEvent(patch[p], frame_begun));
        for (int sweep = 0; sweep < SWEEPS; sweep++)
            project_constraints<<<POINTS / 128, 128, 0, patch[p]>>>(points + p * POINTS,
                                                                    0.1f * sweep); // fault
        MUST(cudaEventRecord(patch_done[p], patch[p]));
        MUST(cudaStreamWaitEvent(scene, patch_done[p]));
    }
    stitch_seams<<<1, 64, 0, scene>>>(points);
}

static cudaGraphExec_t capture_frame() {
    cudaGraph_t graph;
    cudaGraphExec_t frame;
    MUST(cudaStreamBeginCapture(scene, cudaStreamCaptureModeGlobal));
    issue_frame();
    MUST(cudaStreamEndCapture(scene, &graph));
    MUST(cudaGraphInstantiate(&frame, graph));
    return frame;
}

static void simulate(const char *phase, int frames, cudaGraphExec_t frame) {
    nvtxRangePushA(phase);
    for (int f = 0; f < frames; f++) {
        if (frame)
            MUST(cudaGraphLaunch(frame, scene));
        else
            issue_frame();
    }
    MUST(cudaDeviceSynchronize());
    nvtxRangePop();
}

int main(int argc, char **argv) {
    MUST(cudaMalloc(&points, PATCHES * POINTS * sizeof(float)));
    MUST(cudaStreamCreateWithFlags(&scene, cudaStreamNonBlocking));
    MUST(cudaEventCreateWithFlags(&frame_begun, cudaEventDisableTiming));
    for (int p = 0; p < PATCHES; p++) {
        MUST(cudaStreamCreateWithFlags(&patch[p], cudaStreamNonBlocking));
        MUST(cudaEventCreateWithFlags(&patch_done[p], cudaEventDisableTiming));
    }
    cudaGraphExec_t frame = wants_fix(argc, argv) ? capture_frame() : nullptr;
    simulate("settle", 5, frame);

    double start = now_ms();
    simulate("animate", FRAMES, frame);
    print_elapsed(start);
}
