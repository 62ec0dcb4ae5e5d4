// Times the window of a program that is not being traced. The whole run's time would not do, as
// start-up varies by more than many a fix saves. The window is found by counting launches.
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/error.h"

#define STOPWATCH_VARIABLE "STREAMLAB_STOPWATCH" // holds the three numbers below

typedef struct {
    int first, last; // launches, from 1
    int after_first; // 1 if the time starts as the first returns
} Stopwatch;

static inline bool call_is_a_launch(const char *name) {
    return strstr(name, "LaunchKernel") || strstr(name, "LaunchCooperative") ||
           strstr(name, "GraphLaunch");
}

bool stopwatch_start(Stopwatch watch, Error *error);
// From the first launch to the last wait that followed the last; the end is 0 if there was none.
void stopwatch_read(int64_t *start, int64_t *end);
