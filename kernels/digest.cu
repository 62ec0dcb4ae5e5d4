// Sums a hash of each word and its place, counted from `first`, so that any change to a buffer
// changes the sum.
#include "kernels.h"

static __global__ void streamlab_add_digest(const uint2 *words, unsigned long long first,
                                            unsigned long long count, unsigned long long *digest) {
    unsigned long long sum = 0;
    for (unsigned long long at = blockIdx.x * blockDim.x + threadIdx.x; at < count;
         at += (unsigned long long)gridDim.x * blockDim.x) {
        uint2 word = words[at];
        uint32_t low = scramble(word.x ^ scramble(word.y + scramble((uint32_t)(first + at))));
        sum += (unsigned long long)scramble(low + word.y) << 32 | low;
    }
    atomicAdd(digest, sum);
}

const void *const digest_kernel = (const void *)streamlab_add_digest;
