// Memory that lasts as long as the process and only grows, since pinning it is slow.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef enum { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_PAGEABLE } Memory;

typedef struct {
    Memory memory;
    void *bytes;
    size_t size;
} Pool;

// Growing loses the contents.
bool pool_reserve(Pool *pool, size_t size, Error *error);

// What copies and memsets work on, for one point at a time. The host's are by HostMemory.
extern Pool device_buffers, host_buffers[2];
// Fails, naming the limit, if the host should not be asked for so much.
bool host_can_hold(int64_t bytes, Error *error);
