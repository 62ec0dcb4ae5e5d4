// Times for the device work that cannot be watched without disturbing it: copies and events.
#pragma once

#include "timeline/timeline.h"

// Kernels and host calls must have their times. The other spans get theirs, marked as inferred.
void timeline_infer(Timeline *timeline, const Device *device);
