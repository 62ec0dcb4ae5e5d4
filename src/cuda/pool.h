// Memory that lasts as long as the process and only grows, since pinning it is slow.
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef enum { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_PAGEABLE } Memory;

typedef struct {
    Memory memory;
    void *bytes;
    size_t size;
} Pool;

// Growing loses the contents.
bool pool_reserve(Pool *pool, size_t size, Error *error);
