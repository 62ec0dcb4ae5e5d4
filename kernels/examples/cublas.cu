// Host code for configs/cublas.ini. It is given a stream, and may launch anything in it.
#include <cublas_v2.h>

// C = A B for square matrices.
cudaError_t multiply(cudaStream_t stream, const float *a, const float *b, float *c, int size) {
    static cublasHandle_t handle;
    const float one = 1;
    const float zero = 0;
    bool ok = (handle || cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS) &&
              cublasSetStream(handle, stream) == CUBLAS_STATUS_SUCCESS &&
              cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, size, size, size, &one, a, size, b,
                          size, &zero, c, size) == CUBLAS_STATUS_SUCCESS;
    return ok ? cudaSuccess : cudaErrorUnknown;
}
