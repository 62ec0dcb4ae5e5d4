// What tracing adds to a launch on this machine.
#pragma once

#include "base/error.h"

// Times launches before and after tracing is switched on, which lasts for the rest of the process.
bool tracing_cost(double *us, Error *error);
