// Points for tests and benchmarks, written as on the command line.
#pragma once

#include "config/config.h"

// "streams=4; steps=kernel sync": the defaults, with these keys. A mistake ends the program.
PRINTF_LIKE(1) Point point_with(const char *format, ...);

// A point of any shape, which may not be possible. `below` gives a random number under its limit.
Point random_point(int (*below)(int limit));
