// Searches five shards of text for a series of patterns, one stream a shard. Each search first
// uploads its table. Fault: cudaMemcpyToSymbol goes through the default stream, so each upload
// waits for the search before it. Fix: cudaMemcpyToSymbolAsync in the shard's stream.
#include "common.cuh"

constexpr int SHARDS = 5, PATTERNS = 64, TABLE = 256, BLOCKS = 16, SHARD_BYTES = BLOCKS * TABLE;

__device__ unsigned char accepted[SHARDS][TABLE];

__global__ void match_class(const unsigned char *text, int shard, unsigned *hits) {
    wait_us(700);
    int count = __syncthreads_count(accepted[shard][text[blockIdx.x * TABLE + threadIdx.x]]);
    if (threadIdx.x == 0)
        atomicAdd(hits, count);
}

struct Shard {
    int index;
    cudaStream_t stream;
    unsigned char *text;
    unsigned *hits;
};

static void search(const Shard &shard, const unsigned char *table, bool fixed) {
    size_t offset = shard.index * TABLE;
    if (fixed)
        MUST(cudaMemcpyToSymbolAsync(accepted, table, TABLE, offset, cudaMemcpyHostToDevice,
                                     shard.stream));
    else
        MUST(cudaMemcpyToSymbol(accepted, table, TABLE, offset)); // fault
    match_class<<<BLOCKS, TABLE, 0, shard.stream>>>(shard.text, shard.index, shard.hits);
    MUST(cudaGetLastError());
}

int main(int argc, char **argv) {
    bool fixed = wants_fix(argc, argv);
    unsigned char *tables;
    MUST(cudaMallocHost(&tables, PATTERNS * TABLE));
    for (int i = 0; i < PATTERNS * TABLE; i++)
        tables[i] = i % TABLE % (i / TABLE + 2) == 0;
    Shard shards[SHARDS];
    for (int s = 0; s < SHARDS; s++) {
        Shard &shard = shards[s];
        shard.index = s;
        MUST(cudaStreamCreate(&shard.stream));
        MUST(cudaMalloc(&shard.text, SHARD_BYTES));
        MUST(cudaMalloc(&shard.hits, sizeof(unsigned)));
        MUST(cudaMemsetAsync(shard.text, 'a' + s, SHARD_BYTES, shard.stream));
        MUST(cudaMemsetAsync(shard.hits, 0, sizeof(unsigned), shard.stream));
    }
    auto search_all = [&](int patterns) {
        for (int p = 0; p < patterns; p++)
            for (const Shard &shard : shards)
                search(shard, tables + p * TABLE, fixed);
        MUST(cudaDeviceSynchronize());
    };
    search_all(2);
    double start = now_ms();
    search_all(PATTERNS);
    print_elapsed(start);
}
