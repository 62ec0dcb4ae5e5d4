// Fills the memory kernel's table with noise, each entry's words adding up to the increment.
#include "kernels.h"

static __global__ void streamlab_fill_table(uint4 *table, uint32_t entries) {
    uint32_t at = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t x = scramble(at + 1);
    uint32_t y = scramble(x);
    uint32_t z = scramble(y);
    if (at < entries)
        table[at] = {x, y, z, INCREMENT - x - y - z};
}

const void *const table_kernel = (const void *)streamlab_fill_table;
