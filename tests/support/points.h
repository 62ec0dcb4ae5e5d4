// Points for tests and benchmarks.
#pragma once

#include "experiment/config/config.h"
#include "plan/layout.h"

// A point of any shape, which may not be possible. `below` gives a random number under its limit.
Point random_point(int (*below)(int limit));

// The point's spans, linked, with every time at 0.
Timeline untimed_timeline(const Point *point, const AloneTimes *alone_times);
