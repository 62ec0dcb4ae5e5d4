// A host function for the tests. Its `habit` chooses what it does besides its two kernels.
#include <cstdlib>
#include <unistd.h>

enum Habit { PLAIN, WAITS, QUERIES, IGNORES_ITS_STREAM, CRASHES, HANGS };

static __device__ unsigned long long now_ns() {
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

static __global__ void last_100_us(int *value, int expected) {
    for (unsigned long long start = now_ns(); now_ns() - start < 100000;) {
    }
    if ((*value)++ != expected)
        __trap();
}

namespace project {

void step(cudaStream_t stream, int *value, int habit) {
    if (habit == CRASHES)
        std::abort();
    if (habit == HANGS)
        pause();
    cudaStream_t used = habit == IGNORES_ITS_STREAM ? nullptr : stream;
    last_100_us<<<1, 1, 0, used>>>(value, 7);
    last_100_us<<<1, 1, 0, used>>>(value, 8);
    if (habit == WAITS)
        cudaStreamSynchronize(stream);
    if (habit == QUERIES && cudaStreamQuery(stream) == cudaErrorNotReady)
        cudaGetLastError();
}

} // namespace project

int in_another_file();

int main() {
    return in_another_file();
}
