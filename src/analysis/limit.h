// The things that keep streams from overlapping.
#pragma once

typedef enum {
    LIMIT_NONE,
    LIMIT_LAUNCH,
    LIMIT_SERIAL,
    LIMIT_HOST_BLOCK,
    LIMIT_HOST_WORK,
    LIMIT_LAUNCH_HELD,
    LIMIT_DEFAULT_STREAM,
    LIMIT_QUEUES,
    LIMIT_SM_RESOURCES,
    LIMIT_GRID_LIMIT,
    LIMIT_CONTENTION,
    LIMIT_COPY_ENGINE,
    LIMIT_LAZY_LOAD,
    LIMIT_UNKNOWN,
    LIMIT_COUNT,
} Limit;

extern const char *const limit_names[];
