// What a CUDA call does, as far as its name tells. Work that it issues says more.
#pragma once

#include "plan/action.h"

// PyTorch's range for a DataLoader with no workers, and the calls that stand for its two ends.
#define OWN_LOADER "_SingleProcessDataLoaderIter"
#define LOADER_BEGINS "asking the DataLoader"
#define LOADER_ENDS "the DataLoader's work"
// The call that stands for a thread's sleep until a host function woke it.
#define LOCK_WAIT "a lock that the GPU releases"

typedef enum {
    MARKS_NOTHING,
    STARTS_PROFILING,
    STOPS_PROFILING,
    BEGINS_CAPTURE,
    ENDS_CAPTURE,
    // These matter where the call has no record of what it did.
    LAUNCHES_KERNEL,
    LAUNCHES_GRAPH,
    WAITS_IN_STREAM,
    RECORDS_EVENT,
    QUEUES_HOST_FUNCTION,
    LOADS_A_MODULE,
    ASKS_A_STREAM,
} Mark;

typedef struct {
    Action action;
    Mark mark;
    bool synchronous; // if it copies
} CallFacts;

CallFacts call_facts(const char *name);
