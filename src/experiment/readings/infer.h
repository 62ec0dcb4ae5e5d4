// Times for the device work that cannot be watched without disturbing it: copies and events.
#pragma once

#include "plan/timeline.h"

#define FASTEST_LINK 0.7 // a copy's time over its time alone: the link's speed wanders
#define SLOWEST_LINK 1.6

// Kernels and host calls must have their times. The other spans get theirs, marked as inferred.
void timeline_infer(Timeline *timeline, const Device *device);
