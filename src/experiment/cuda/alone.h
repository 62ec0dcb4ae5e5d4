// Calibrates a point's kernels to their length, and times each step with the device to itself.
#pragma once

#include "experiment/config/point.h"
#include "plan/layout.h"

bool measure_alone(const Point *point, const Device *device, AloneTimes *alone_times, Error *error);
