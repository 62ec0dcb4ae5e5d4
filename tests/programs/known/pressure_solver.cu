// Relaxes a pressure field until its residual is small; each pass is one graph launch of about 30
// us. Fault: the host reads the residual and waits for it after every pass. Fix: check it every
// 20th pass.
#include "common.cuh"

constexpr int MAX_PASSES = 2800, CELLS = 128 * 256;
constexpr float TOLERANCE = 1e-9f;

__global__ void relax_and_measure(float *pressure, float *residual) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    wait_us(25);
    float error = 1.0f - pressure[i];
    pressure[i] += 0.002f * error;
    if (i == 0)
        *residual = error;
}

int main(int argc, char **argv) {
    int check_every = wants_fix(argc, argv) ? 20 : 1;
    float *pressure, *residual, *seen;
    cudaStream_t stream;
    MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    MUST(cudaMalloc(&pressure, CELLS * sizeof(float)));
    MUST(cudaMalloc(&residual, sizeof(float)));
    MUST(cudaMallocHost(&seen, sizeof(float)));
    MUST(cudaMemsetAsync(pressure, 0, CELLS * sizeof(float), stream));

    cudaGraph_t graph;
    cudaGraphExec_t one_pass;
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    relax_and_measure<<<CELLS / 256, 256, 0, stream>>>(pressure, residual);
    MUST(cudaStreamEndCapture(stream, &graph));
    MUST(cudaGraphInstantiate(&one_pass, graph));

    auto solve = [&](int limit) {
        for (int pass = 1; pass <= limit; pass++) {
            MUST(cudaGraphLaunch(one_pass, stream));
            if (pass % check_every)
                continue;
            MUST(cudaMemcpyAsync(seen, residual, sizeof(float), cudaMemcpyDeviceToHost,
                                 stream));       // fault
            MUST(cudaStreamSynchronize(stream)); // fault
            if (*seen < TOLERANCE)
                break;
        }
        MUST(cudaDeviceSynchronize());
    };
    solve(20);

    double start = now_ms();
    solve(MAX_PASSES);
    printf("residual %g\n", *seen);
    print_elapsed(start);
}
