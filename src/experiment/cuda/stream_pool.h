// The stream-ordered pool that malloc_async and free_async use.
//
// Each sample gets a new one, so that it does not have to search what earlier samples freed. As in
// a program that has run for a while, the pool already has its memory and keeps it; by default it
// would give that back at every synchronisation.
#pragma once

#include "experiment/cuda/check.h"

// Replaces `pool`, which may be NULL, with one that holds so many bytes.
bool stream_pool_renew(cudaMemPool_t *pool, size_t bytes, cudaStream_t stream, Error *error);
bool stream_pool_close(cudaMemPool_t *pool, Error *error);
