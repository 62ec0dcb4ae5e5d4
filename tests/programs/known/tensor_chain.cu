// Contracts a chain of small matrices with cuBLAS, through a wrapper that hides the library.
// Fault: the wrapper creates and destroys a cuBLAS handle around every product.
// Fix: create the handle once and keep it.
#include "common.cuh"
#include <cublas_v2.h>
#include <utility>

constexpr int BOND = 384, SITES = 300;
static bool keep_handle;

__global__ void fill_uniform(double *matrix, double value) {
    matrix[blockIdx.x * BOND + threadIdx.x] = value;
}

namespace linalg {

static cublasHandle_t acquire_handle() {
    static cublasHandle_t handle;
    if (keep_handle && handle)
        return handle;
    MUST(cublasCreate(&handle)); // fault
    return handle;
}

static void release_handle(cublasHandle_t handle) {
    if (keep_handle)
        return;
    MUST(cublasDestroy(handle)); // fault
}

static void multiply(const double *a, const double *b, double *product) {
    const double one = 1, zero = 0;
    cublasHandle_t handle = acquire_handle();
    MUST(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, BOND, BOND, BOND, &one, a, BOND, b, BOND,
                     &zero, product, BOND));
    release_handle(handle);
}

} // namespace linalg

static double *new_matrix() {
    double *matrix;
    MUST(cudaMalloc(&matrix, BOND * BOND * sizeof(double)));
    fill_uniform<<<BOND, BOND>>>(matrix, 1.0 / BOND);
    MUST(cudaGetLastError());
    return matrix;
}

int main(int argc, char **argv) {
    keep_handle = wants_fix(argc, argv);
    double *site = new_matrix(), *left = new_matrix(), *next = new_matrix();
    auto contract = [&](int sites) {
        for (int s = 0; s < sites; s++) {
            linalg::multiply(left, site, next);
            std::swap(left, next);
        }
        MUST(cudaDeviceSynchronize());
    };
    contract(4);
    double start = now_ms();
    contract(SITES);
    print_elapsed(start);
}
