// Values travel round a ring in shared memory, and take one step of the recurrence at each hop.
// It is bound by latency, so several such blocks share an SM without slowing each other.
#include "stamp.cuh"

static __global__ void streamlab_pass_round_ring(KernelArguments arguments) {
    extern __shared__ uint32_t rings[]; // two, so that one barrier a pass is enough
    Stamp stamp = begin_block(arguments);
    const KernelRecord &record = arguments.records[stamp.worker];
    uint32_t value = first_value((uint32_t)record.seed, threadIdx.x);
    uint32_t neighbour = (threadIdx.x + 1) % blockDim.x;
    uint32_t ring = 0;
    do_work(arguments, stamp, [&](unsigned long long passes) {
#pragma unroll 1
        for (unsigned long long left = passes; left > 0; left--) {
            rings[ring + threadIdx.x] = value;
            __syncthreads();
            value = rings[ring + neighbour] * MULTIPLIER + INCREMENT;
            ring = blockDim.x - ring;
        }
    });
    end_block(arguments, stamp, block_answer(rings, value));
}

const void *const shared_kernel = (const void *)streamlab_pass_round_ring;
