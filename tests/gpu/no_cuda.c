// Stands for the GPU tests in a build made without the CUDA toolkit.
#include "support/testing.h"

TEST(the_gpu_tests_need_nvcc) {
    skip();
}
