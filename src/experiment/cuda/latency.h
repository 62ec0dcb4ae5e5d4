// kind = latency: what a launch costs, from a process's first to its steady ones.
#pragma once

#include "base/error.h"
#include "experiment/config/point.h"
#include "experiment/measure/protocol.h"

// Must hold the process's first launch.
bool latency_round(const Point *point, Round *round, Error *error);
