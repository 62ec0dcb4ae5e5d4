// Calibrates a point's kernels to their length, and times each step with the device to itself.
#pragma once

#include "config/point.h"
#include "timeline/layout.h"

bool measure_alone(const Point *point, const Device *device, AloneTimes *alone_times, Error *error);
