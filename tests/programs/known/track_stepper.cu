// Steps six independent banks of particle tracks with Thrust, each bank in a stream of its own.
// Fault: under thrust::cuda::par every algorithm ends by waiting for its stream, so the banks take
// turns. Fix: thrust::cuda::par_nosync.
#include "common.cuh"
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>

constexpr int BANKS = 6, TRACKS = 8192, STEPS = 150, SUBSTEPS = 20000;

struct Track {
    float position, velocity;
};

struct Propagate {
    float dt;
    __device__ void operator()(Track &track) const {
        float x = track.position, v = track.velocity;
        for (int i = 0; i < SUBSTEPS; i++) {
            v = fmaf(-dt, x, v);
            x = fmaf(dt, v, x);
        }
        track = {x, v};
    }
};

struct Bank {
    Track *tracks;
    cudaStream_t stream;
};

static void step(const Bank &bank, bool fixed) {
    Track *first = bank.tracks, *last = first + TRACKS;
    if (fixed)
        thrust::for_each(thrust::cuda::par_nosync.on(bank.stream), first, last, Propagate{1e-3f});
    else
        thrust::for_each(thrust::cuda::par.on(bank.stream), first, last, Propagate{1e-3f}); // fault
}

int main(int argc, char **argv) {
    bool fixed = wants_fix(argc, argv);
    Bank banks[BANKS];
    for (Bank &bank : banks) {
        MUST(cudaMalloc(&bank.tracks, TRACKS * sizeof(Track)));
        MUST(cudaStreamCreateWithFlags(&bank.stream, cudaStreamNonBlocking));
        thrust::fill_n(thrust::cuda::par.on(bank.stream), bank.tracks, TRACKS, Track{1, 0});
    }
    auto run = [&](int steps) {
        for (int s = 0; s < steps; s++)
            for (const Bank &bank : banks)
                step(bank, fixed);
        MUST(cudaDeviceSynchronize());
    };
    run(3);
    double start = now_ms();
    run(STEPS);
    print_elapsed(start);
}
