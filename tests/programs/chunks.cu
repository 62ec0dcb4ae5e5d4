// Kernels for the tests of a pipeline of the user's own.

// It faults unless it is given the part of `indices` that starts at `offset`, aligned for an int4.
__global__ void place(const int *indices, short *triples, unsigned long long *sum, long long offset,
                      int count) {
    int i = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (i >= count)
        return;
    if (indices[i] != offset + i || (size_t)indices % 16 != 0 || (size_t)triples % 16 != 0)
        __trap();
    for (int part = 0; part < 3; part++)
        triples[3 * (size_t)i + part] = (short)(indices[i] + part);
    atomicAdd(sum, indices[i]);
}

// It needs its neighbour, and trusts that one to be there.
__global__ void smooth(const float *in, float *out, long long offset, long long items, int count) {
    int i = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (i < count)
        out[i] = in[i] + (offset + i + 1 < items ? in[i + 1] : 0);
}

// An item is a row of 100 pixels.
__global__ void invert(unsigned char *pixels, int rows) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 100 && y < (unsigned)rows)
        pixels[100 * y + x] ^= 0xFFU;
}
