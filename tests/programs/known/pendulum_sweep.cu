// Integrates four families of damped pendulums with narrow kernels, one worker process for each
// family. Fault: separate processes take turns on the GPU, although all four kernels would fit at
// once. Fix: one process with four streams.
#include "common.cuh"
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int FAMILIES = 4, INTERVALS = 55, PENDULUMS = 8 * 128, STEPS = 140000;

__global__ void integrate_pendulums(float2 *state, float damping, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float angle = state[i].x + 1e-3f * i, speed = state[i].y;
    for (int s = 0; s < steps; s++) {
        speed = fmaf(-1e-3f, fmaf(damping, speed, angle), speed);
        angle = fmaf(1e-3f, speed, angle);
    }
    state[i] = make_float2(angle, speed);
}

// The families first .. first + count - 1, on a stream each.
struct Sweep {
    int first, count;
    float2 *state[FAMILIES];
    cudaStream_t stream[FAMILIES];

    Sweep(int first, int count) : first(first), count(count) {
        for (int f = 0; f < count; f++) {
            MUST(cudaStreamCreateWithFlags(&stream[f], cudaStreamNonBlocking));
            MUST(cudaMalloc(&state[f], PENDULUMS * sizeof(float2)));
            MUST(cudaMemsetAsync(state[f], 0, PENDULUMS * sizeof(float2), stream[f]));
        }
        run(2);
    }

    void run(int intervals) {
        for (int n = 0; n < intervals; n++)
            for (int f = 0; f < count; f++)
                integrate_pendulums<<<PENDULUMS / 128, 128, 0, stream[f]>>>(
                    state[f], 0.01f * (first + f), STEPS); // fault
        MUST(cudaDeviceSynchronize());
    }
};

// One byte each way; a peer that has gone is an error, not a hang.
static void tell(int link) {
    MUST(write(link, "", 1) != 1);
}
static void hear(int link) {
    char byte;
    MUST(read(link, &byte, 1) != 1);
}

[[noreturn]] static void worker(int family, int link) {
    Sweep sweep(family, 1);
    tell(link), hear(link);
    sweep.run(INTERVALS);
    tell(link), hear(link);
    exit(0);
}

int main(int argc, char **argv) {
    if (wants_fix(argc, argv)) {
        Sweep sweep(0, FAMILIES);
        double start = now_ms();
        sweep.run(INTERVALS);
        print_elapsed(start);
        return 0;
    }
    int links[FAMILIES];
    for (int f = 0; f < FAMILIES; f++) {
        int ends[2];
        MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
        links[f] = ends[0];
        pid_t child = fork();
        MUST(child < 0);
        if (child == 0) {
            for (int k = 0; k <= f; k++)
                close(links[k]);
            worker(f, ends[1]);
        }
        close(ends[1]);
    }
    for (int link : links)
        hear(link);

    double start = now_ms();
    for (int link : links)
        tell(link);
    for (int link : links)
        hear(link);
    print_elapsed(start);
    for (int link : links)
        tell(link);
    for (int status; wait(&status) > 0;)
        MUST(status);
}
