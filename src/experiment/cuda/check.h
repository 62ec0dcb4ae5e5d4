// Every CUDA call goes through CUDA(), which names it in `error` if it fails.
#pragma once

#include <string.h>

#include <cuda_runtime_api.h>

#include "base/error.h"

#define CUDA(call) cuda_ok((call), #call, error)
// For a file that has loaded the driver's functions into `driver`. The driver numbers its errors as
// the runtime does.
#define DRIVER(call) cuda_ok((cudaError_t)driver.call, #call, error)

static inline bool cuda_ok(cudaError_t result, const char *call, Error *error) {
    return result == cudaSuccess || FAIL(error, "%.*s failed: %s", (int)strcspn(call, "("), call,
                                         cudaGetErrorString(result));
}

// For a query, "not yet" is an answer.
static inline cudaError_t unless_pending(cudaError_t result) {
    return result == cudaErrorNotReady ? cudaSuccess : result;
}
