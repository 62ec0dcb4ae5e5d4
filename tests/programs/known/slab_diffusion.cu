// Advances one slab of a diffusion problem, exchanging its halo through the host while the interior
// is updated. Fault: the small halo kernels queue behind the interior's thousands of blocks, so the
// exchange starts only as it ends. Fix: give the halo stream a high priority.
#include "common.cuh"
#include <cuda_profiler_api.h>

constexpr int STEPS = 60, INTERIOR_BLOCKS = 42240, EDGE_BLOCKS = 64, BLOCK = 256;
constexpr size_t HALO_BYTES = 32 << 20;

__device__ void relax(float *cells, long long us) {
    wait_us(us);
    float &cell = cells[blockIdx.x * BLOCK + threadIdx.x];
    cell = 0.5f * cell + 1;
}

__global__ void update_interior(float *cells) {
    relax(cells, 45);
}
__global__ void update_edges(float *cells) {
    relax(cells, 30);
}

__global__ void pack_halo(const float *edges, float *outgoing) {
    wait_us(20);
    int i = blockIdx.x * BLOCK + threadIdx.x;
    outgoing[i] = edges[i];
}

static float *zeroed(size_t bytes) {
    float *memory;
    MUST(cudaMalloc(&memory, bytes));
    MUST(cudaMemset(memory, 0, bytes));
    return memory;
}

int main(int argc, char **argv) {
    int lowest, highest;
    MUST(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    cudaStream_t bulk, halo;
    MUST(cudaStreamCreateWithPriority(&bulk, cudaStreamNonBlocking, lowest));
    MUST(cudaStreamCreateWithPriority(&halo, cudaStreamNonBlocking,
                                      wants_fix(argc, argv) ? highest : lowest));
    cudaEvent_t step_begun, halo_done;
    MUST(cudaEventCreateWithFlags(&step_begun, cudaEventDisableTiming));
    MUST(cudaEventCreateWithFlags(&halo_done, cudaEventDisableTiming));
    float *interior = zeroed(INTERIOR_BLOCKS * BLOCK * sizeof(float)),
          *edges = zeroed(EDGE_BLOCKS * BLOCK * sizeof(float));
    float *outgoing = zeroed(HALO_BYTES), *incoming = zeroed(HALO_BYTES), *mailbox;
    MUST(cudaMallocHost(&mailbox, HALO_BYTES));
    MUST(cudaDeviceSynchronize());

    auto advance = [&](int steps) {
        for (int step = 0; step < steps; step++) {
            MUST(cudaEventRecord(step_begun, bulk));
            update_interior<<<INTERIOR_BLOCKS, BLOCK, 0, bulk>>>(interior);
            MUST(cudaStreamWaitEvent(halo, step_begun));
            update_edges<<<EDGE_BLOCKS, BLOCK, 0, halo>>>(edges);        // fault
            pack_halo<<<EDGE_BLOCKS, BLOCK, 0, halo>>>(edges, outgoing); // fault
            MUST(cudaMemcpyAsync(mailbox, outgoing, HALO_BYTES, cudaMemcpyDeviceToHost, halo));
            MUST(cudaMemcpyAsync(incoming, mailbox, HALO_BYTES, cudaMemcpyHostToDevice, halo));
            MUST(cudaEventRecord(halo_done, halo));
            MUST(cudaStreamWaitEvent(bulk, halo_done));
        }
        MUST(cudaDeviceSynchronize());
    };
    advance(3);
    MUST(cudaProfilerStart());
    double start = now_ms();
    advance(STEPS);
    print_elapsed(start);
    MUST(cudaProfilerStop());
}
