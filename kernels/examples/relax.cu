// A kernel for configs/cublas.ini. Each thread is one long chain of arithmetic.
__global__ void relax(float *values, int steps) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = values[i];
    for (int step = 0; step < steps; step++)
        value = value * 0.999F + 0.01F;
    values[i] = value;
}
