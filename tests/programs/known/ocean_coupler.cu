// Couples a GPU ocean model to a host wind model, which take turns at one field in managed memory.
// Fault: the field changes sides by page faults, a few pages at a time.
// Fix: prefetch it at each hand-over.
#include "common.cuh"

constexpr int CELLS = 8 << 20, DAYS = 14;
constexpr size_t BYTES = CELLS * sizeof(float);

__global__ void damp_currents(float *speed) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = speed[i];
    for (int hour = 0; hour < 24; hour++)
        v -= 0.01f * v * fabsf(v);
    speed[i] = v;
}

// The wind is known at coarse stations only.
static void apply_wind(float *speed, int day) {
    for (int i = 0; i < CELLS; i += 256)
        speed[i] += 0.1f * (day % 3);
}

static void move_to(cudaMemLocationType side, float *field, cudaStream_t stream) {
    cudaMemLocation location = {};
    location.type = side;
    MUST(cudaMemPrefetchAsync(field, BYTES, location, 0, stream));
}

int main(int argc, char **argv) {
    bool prefetch = wants_fix(argc, argv);
    float *speed;
    cudaStream_t stream;
    MUST(cudaStreamCreate(&stream));
    MUST(cudaMallocManaged(&speed, BYTES));
    memset(speed, 0, BYTES);
    auto simulate = [&](int days) {
        for (int day = 0; day < days; day++) {
            apply_wind(speed, day);
            if (prefetch)
                move_to(cudaMemLocationTypeDevice, speed, stream);
            damp_currents<<<CELLS / 256, 256, 0, stream>>>(speed); // fault
            if (prefetch)
                move_to(cudaMemLocationTypeHost, speed, stream);
            MUST(cudaStreamSynchronize(stream));
        }
        MUST(cudaDeviceSynchronize());
    };
    simulate(2);
    double start = now_ms();
    simulate(DAYS);
    printf("speed %g\n", speed[0]);
    print_elapsed(start);
}
