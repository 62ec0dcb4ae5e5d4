// What holds a timeline back, from its spans and the device's limits alone.
#pragma once

#include "analysis/path.h"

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

typedef struct {
    Limit limit;
    Limit second; // another large cause, or LIMIT_NONE
    Detail detail;
    double ideal; // the device time that the longest chain of work needs alone
    double lost;  // the time put down to the limit
    double parts[PART_COUNT];
    char evidence[768];
} Verdict;

#define GOOD_ENOUGH 1.2 // wall time over ideal time

// Where the worker `watched` answers late, the cause of that is the verdict. It may be NONE.
Verdict judge(const Timeline *timeline, const Device *device, int watched);
