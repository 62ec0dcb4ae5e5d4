// The things that keep streams from overlapping.
#pragma once

#include "base/text.h"
#include "plan/device.h"

#define GOOD_ENOUGH 1.2 // wall time over ideal time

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

// Whether a part of the machine is full, which more streams would only crowd further.
static inline bool limit_is_capacity(Limit limit) {
    return limit == LIMIT_SM_RESOURCES || limit == LIMIT_CONTENTION || limit == LIMIT_COPY_ENGINE ||
           limit == LIMIT_HOST_WORK;
}

// What in particular, where a limit has several cures.
typedef enum {
    DETAIL_THREADS = SM_THREADS,
    DETAIL_BLOCK_SLOTS = SM_BLOCK_SLOTS,
    DETAIL_REGISTERS = SM_REGISTERS,
    DETAIL_SHARED_MEMORY = SM_SHARED,
    DETAIL_PAGEABLE,
    DETAIL_SYNC,
    DETAIL_ALLOCATION,
    DETAIL_BLOCKING_LAUNCH,
    DETAIL_FULL_QUEUE,
    DETAIL_HOST_FUNCTION,
    DETAIL_COUNT,
    DETAIL_NONE = NONE,
} Detail;

extern const char *const detail_names[];

typedef enum { PART_ISSUE, PART_WAIT, PART_WORK, PART_SLOWDOWN, PART_JOIN, PART_COUNT } Part;

typedef struct {
    Limit limit;
    Limit second; // another large cause, or LIMIT_NONE
    Detail detail;
    double ideal;     // the device time that the longest chain of work needs alone
    double lost;      // the time put down to the limit
    double launching; // and that put down to launching, whatever the limit
    double parts[PART_COUNT];
    char evidence[768];
} Verdict;
