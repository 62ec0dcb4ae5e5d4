// Decodes batches of photos on the CPU, uploads them and classifies them on the GPU.
// Fault: decoding starts only after the last batch is classified, so the CPU and the GPU take
// turns. Fix: decode into a second buffer while the GPU works on the first.
#include "common.cuh"

constexpr int BATCHES = 90;
constexpr size_t BATCH_BYTES = 1 << 20;

__global__ void classify_photos(const unsigned char *photos, int *labels) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    wait_us(1300);
    labels[i] = photos[i] % 10;
}

static void decode_batch(unsigned char *photos, int batch) {
    memset(photos, batch, BATCH_BYTES);
    host_work_ms(1.1);
}

int main(int argc, char **argv) {
    int buffers = wants_fix(argc, argv) ? 2 : 1;
    unsigned char *decoded[2], *photos;
    int *labels;
    cudaStream_t stream;
    cudaEvent_t finished[2];
    MUST(cudaStreamCreate(&stream));
    MUST(cudaMalloc(&photos, BATCH_BYTES));
    MUST(cudaMalloc(&labels, 264 * 1024 * sizeof(int)));
    for (int b = 0; b < buffers; b++) {
        MUST(cudaMallocHost(&decoded[b], BATCH_BYTES));
        MUST(cudaEventCreateWithFlags(&finished[b], cudaEventDisableTiming));
    }

    auto classify = [&](int batches) {
        for (int batch = 0; batch < batches; batch++) {
            int b = batch % buffers;
            MUST(cudaEventSynchronize(finished[b])); // fault
            decode_batch(decoded[b], batch);         // fault
            MUST(cudaMemcpyAsync(photos, decoded[b], BATCH_BYTES, cudaMemcpyHostToDevice,
                                 stream)); // fault
            classify_photos<<<264, 1024, 0, stream>>>(photos, labels);
            MUST(cudaEventRecord(finished[b], stream));
        }
        MUST(cudaDeviceSynchronize());
    };
    classify(3);

    double start = now_ms();
    classify(BATCHES);
    print_elapsed(start);
}
