// Makes a plan's streams, with their priorities and partitions.
#pragma once

#include "experiment/cuda/check.h"
#include "plan/plan.h"

// Fails, with the reason, if this toolkit, driver or device cannot set so many SMs apart.
bool partition_prepare(int sms, Error *error);
// Not for a default stream of either kind.
bool stream_create(const Stream *wanted, cudaStream_t *stream, Error *error);

// stream_pool.c: replaces `pool`, which may be NULL, with one that holds so many bytes.
bool stream_pool_renew(cudaMemPool_t *pool, size_t bytes, cudaStream_t stream, Error *error);
bool stream_pool_close(cudaMemPool_t *pool, Error *error);
