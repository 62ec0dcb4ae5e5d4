// The least that a kernel can do and still say when it started, for each size of argument.
#include "stamp.cuh"

template <int size> struct Padded {
    unsigned long long *started;
    char padding[size - sizeof(unsigned long long *)];
};

template <int size> static __global__ void note_start(Padded<size> argument) {
    *argument.started = timer_ns();
}

static __device__ char symbol[SYMBOL_BYTES];

const void *const probe_kernels[PROBE_SIZES] = {
    (const void *)note_start<16>,   (const void *)note_start<32>,   (const void *)note_start<64>,
    (const void *)note_start<128>,  (const void *)note_start<256>,  (const void *)note_start<512>,
    (const void *)note_start<1024>, (const void *)note_start<2048>, (const void *)note_start<4096>,
};
const void *const probe_symbol = symbol;
