// Calibrates a point's kernels to their length, and times each step with the device to itself.
#pragma once

#include "timeline/layout.h"

bool measure_solos(const Point *point, const Device *device, Solos *solos, Error *error);
