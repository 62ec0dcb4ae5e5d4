// After each decoding step, saves the step's cache pages to pinned host memory.
// Fault: every 2 KB page is copied by a call of its own, though the pages lie side by side.
// Fix: one copy for each run of neighbouring pages.
#include "common.cuh"
#include <numeric>
#include <vector>

constexpr int PAGES = 80, PAGE_WORDS = 512, STEPS = 70;
constexpr size_t PAGE_BYTES = PAGE_WORDS * sizeof(int);

__global__ void decode_step(int *cache, int step) {
    wait_us(1050);
    cache[blockIdx.x * PAGE_WORDS + threadIdx.x] = step + blockIdx.x;
}

static void save_pages(int *saved, const int *cache, const std::vector<int> &dirty, bool merge) {
    for (size_t i = 0, run; i < dirty.size(); i += run) {
        run = 1;
        while (merge && i + run < dirty.size() && dirty[i + run] == dirty[i] + (int)run)
            run++;
        size_t at = (size_t)dirty[i] * PAGE_WORDS;
        MUST(cudaMemcpy(saved + at, cache + at, run * PAGE_BYTES, cudaMemcpyDeviceToHost)); // fault
    }
}

int main(int argc, char **argv) {
    bool merge = wants_fix(argc, argv);
    int *cache, *saved;
    MUST(cudaMalloc(&cache, PAGES * PAGE_BYTES));
    MUST(cudaMallocHost(&saved, PAGES * PAGE_BYTES));
    std::vector<int> dirty(PAGES);
    std::iota(dirty.begin(), dirty.end(), 0);
    auto decode = [&](int steps) {
        for (int step = 0; step < steps; step++) {
            decode_step<<<PAGES, PAGE_WORDS>>>(cache, step);
            save_pages(saved, cache, dirty, merge);
        }
        MUST(cudaDeviceSynchronize());
    };
    decode(2);
    double start = now_ms();
    decode(STEPS);
    printf("last word %d\n", saved[PAGES * PAGE_WORDS - 1]);
    print_elapsed(start);
}
