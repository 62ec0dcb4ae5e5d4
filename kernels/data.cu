// A pipeline's kernel: every word of its chunk takes effort + 1 steps of the recurrence.
#include "recurrence.cuh"
#include "stamp.cuh"

static __global__ void streamlab_change_data(KernelArguments arguments) {
    Stamp stamp = begin_block(arguments);
    const KernelRecord &record = arguments.records[stamp.worker];
    uint4 *data = (uint4 *)arguments.data;
    for (size_t at = blockIdx.x * blockDim.x + threadIdx.x; at < arguments.data_entries;
         at += (size_t)gridDim.x * blockDim.x) {
        uint4 entry = data[at];
#pragma unroll 8
        for (unsigned long long left = record.effort + 1; left > 0; left--)
            entry = {step(entry.x), step(entry.y), step(entry.z), step(entry.w)};
        data[at] = entry;
    }
    __syncthreads();
    end_block(arguments, stamp, scramble((uint32_t)record.seed));
}

const void *const data_kernel = (const void *)streamlab_change_data;
