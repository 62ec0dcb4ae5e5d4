// The stream-ordered pool that malloc_async and free_async use.
//
// Each sample gets a new one, so that it does not have to search what earlier samples freed. As in
// a program that has run for a while, the pool already has its memory and keeps it; by default it
// would give that back at every synchronisation.
#include "experiment/cuda/streams.h"

#include <stdint.h>

static bool destroy(cudaMemPool_t *pool, Error *error) {
    cudaMemPool_t old = *pool;
    *pool = NULL;
    return !old || (CUDA(cudaDeviceSynchronize()) && CUDA(cudaMemPoolDestroy(old)));
}

bool stream_pool_renew(cudaMemPool_t *pool, size_t bytes, cudaStream_t stream, Error *error) {
    struct cudaMemPoolProps facts = {cudaMemAllocationTypePinned,
                                     .location.type = cudaMemLocationTypeDevice};
    void *all = NULL;
    return destroy(pool, error) && CUDA(cudaGetDevice(&facts.location.id)) &&
           CUDA(cudaMemPoolCreate(pool, &facts)) &&
           CUDA(cudaDeviceSetMemPool(facts.location.id, *pool)) &&
           CUDA(cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold,
                                        &(uint64_t){UINT64_MAX})) &&
           CUDA(cudaMallocAsync(&all, bytes, stream)) && CUDA(cudaFreeAsync(all, stream)) &&
           CUDA(cudaStreamSynchronize(stream));
}

// A graph's allocations come from memory of its own, which stays with the device until it is
// trimmed.
bool stream_pool_close(cudaMemPool_t *pool, Error *error) {
    int device = 0;
    return !*pool || (destroy(pool, error) && CUDA(cudaGetDevice(&device)) &&
                      CUDA(cudaDeviceGraphMemTrim(device)));
}
