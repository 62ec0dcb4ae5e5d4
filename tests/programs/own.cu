// Kernels for the tests of kind = own-kernel.
#include <cmath>
#include <cstdint>

struct Pair {
    int first, second;
};

// It faults unless its arguments arrive as the test gives them, and its buffer is its own and
// fresh.
extern "C" __global__ void insist(int32_t *indices, const float *sevens, int count, double half,
                                  int stream) {
    if (indices[count - 1] != count - 1 || sevens[0] != 7 || half != 0.5 || stream < 0)
        __trap();
    indices[count - 1] = -1;
}

namespace deep {

template <typename T> __global__ void scale(T *values, T factor) {
    values[threadIdx.x] *= factor;
}

__global__ void twin(float *values) {
    values[0] = 1;
}

__global__ void twin(int *values) {
    values[0] = 1;
}

} // namespace deep

__global__ void by_value(Pair pair, int *sum) {
    *sum = pair.first + pair.second;
}

__global__ void fault_on_third(int stream) {
    if (stream == 2)
        __trap();
}

__global__ void hang_on_third(const volatile int *zero, int stream) {
    while (stream == 2 && *zero == 0) {
    }
}
