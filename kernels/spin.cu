// Holds its place on an SM until the timer says so. It does no work, so sharing cannot slow it.
#include "stamp.cuh"

static __global__ void streamlab_wait_on_timer(KernelArguments arguments) {
    Stamp stamp = begin_block(arguments);
    const KernelRecord &record = arguments.records[stamp.worker];
    uint32_t answer = scramble((uint32_t)record.seed);
    unsigned long long done = 0;
    unsigned long long now = 0;
    do_work(arguments, stamp, [&](unsigned long long ns) {
        done += ns;
        while (threadIdx.x == 0 && (now = timer_ns()) < stamp.start + done) {
        }
    });
    __syncthreads(); // the other warps keep their places too
    end_block(arguments, stamp, answer, now);
}

const void *const spin_kernel = (const void *)streamlab_wait_on_timer;
