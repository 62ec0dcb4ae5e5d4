// Relays messages to the GPU through a pinned staging buffer, and folds each into a checksum before
// taking the next. Fault: the staging buffer is allocated and freed for every message. Fix: keep
// one staging buffer.
#include "common.cuh"
#include <nvtx3/nvToolsExt.h>
#include <vector>

constexpr size_t MESSAGE_BYTES = 4 << 20;
constexpr int MESSAGES = 90;

__global__ void fold_checksum(const unsigned *words, int count, unsigned *checksum) {
    unsigned sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        sum += words[i] * (i | 1);
    sum = __reduce_add_sync(~0u, sum);
    if (threadIdx.x % 32 == 0)
        atomicAdd(checksum, sum);
}

struct Relay {
    cudaStream_t stream;
    unsigned *inbox, *checksum;
    void *kept_staging;
};

static void deliver(const Relay &relay, const std::vector<char> &message) {
    nvtxRangePushA("deliver");
    void *staging = relay.kept_staging;
    if (!relay.kept_staging)
        MUST(cudaMallocHost(&staging, message.size())); // fault
    memcpy(staging, message.data(), message.size());
    MUST(cudaMemcpyAsync(relay.inbox, staging, message.size(), cudaMemcpyHostToDevice,
                         relay.stream));
    fold_checksum<<<264, 256, 0, relay.stream>>>(relay.inbox, message.size() / 4, relay.checksum);
    MUST(cudaStreamSynchronize(relay.stream));
    if (!relay.kept_staging)
        MUST(cudaFreeHost(staging)); // fault
    nvtxRangePop();
}

int main(int argc, char **argv) {
    Relay relay = {};
    MUST(cudaStreamCreateWithFlags(&relay.stream, cudaStreamNonBlocking));
    MUST(cudaMalloc(&relay.inbox, MESSAGE_BYTES));
    MUST(cudaMalloc(&relay.checksum, sizeof(unsigned)));
    MUST(cudaMemsetAsync(relay.checksum, 0, sizeof(unsigned), relay.stream));
    if (wants_fix(argc, argv))
        MUST(cudaMallocHost(&relay.kept_staging, MESSAGE_BYTES));
    std::vector<char> message(MESSAGE_BYTES, 7);

    for (int m = 0; m < 3; m++)
        deliver(relay, message);
    double start = now_ms();
    for (int m = 0; m < MESSAGES; m++) {
        message[m] = (char)m;
        deliver(relay, message);
    }
    MUST(cudaDeviceSynchronize());
    print_elapsed(start);
}
