#include "experiment/cuda/pool.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/units.h"
#include "experiment/config/point.h"
#include "experiment/cuda/check.h"

#define GRAIN ((size_t)(64 * KIB))

Pool device_buffers = {.memory = MEMORY_DEVICE};
Pool host_buffers[] = {
    [HOST_PINNED] = {.memory = MEMORY_PINNED}, [HOST_PAGEABLE] = {.memory = MEMORY_PAGEABLE}};

static bool release(Pool *pool, Error *error) {
    void *bytes = pool->bytes;
    *pool = (Pool){.memory = pool->memory};
    if (!bytes || pool->memory == MEMORY_PAGEABLE) {
        free(bytes);
        return true;
    }
    return pool->memory == MEMORY_DEVICE ? CUDA(cudaFree(bytes)) : CUDA(cudaFreeHost(bytes));
}

static bool acquire(Pool *pool, size_t size, Error *error) {
    if (pool->memory == MEMORY_DEVICE)
        return CUDA(cudaMalloc(&pool->bytes, size));
    if (pool->memory == MEMORY_PINNED)
        return CUDA(cudaHostAlloc(&pool->bytes, size, cudaHostAllocMapped));
    pool->bytes = malloc(size);
    if (!pool->bytes)
        return FAIL(error, "out of host memory");
    memset(pool->bytes, 1, size); // page faults stay out of the samples
    return true;
}

bool pool_reserve(Pool *pool, size_t size, Error *error) {
    if (size <= pool->size)
        return true;
    size = roundup(size, GRAIN);
    if (!release(pool, error) || !acquire(pool, size, error))
        return FAIL_IN(error, "cannot get %s of %s memory", about_size((int64_t)size).text,
                       pool->memory == MEMORY_DEVICE ? "GPU" : "host");
    pool->size = size;
    return true;
}

bool host_can_hold(int64_t bytes, Error *error) {
    int64_t allowed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
    return bytes <= allowed ||
           FAIL(error, "the streams' buffers need %s, over the limit of half the host's memory, %s",
                about_size(bytes).text, about_size(allowed).text);
}
