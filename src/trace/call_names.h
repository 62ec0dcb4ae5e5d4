// What a CUDA call does, as far as its name tells. Work that it issues says more.
#pragma once

#include "plan/action.h"

typedef enum {
    MARKS_NOTHING,
    STARTS_PROFILING,
    STOPS_PROFILING,
    BEGINS_CAPTURE,
    ENDS_CAPTURE
} Mark;

typedef struct {
    Action action;
    Mark mark;
    bool synchronous; // if it copies
} CallFacts;

CallFacts call_facts(const char *name);
