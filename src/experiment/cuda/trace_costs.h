// Measures the TraceCosts, by making the same calls before and after tracing is switched on.
#pragma once

#include "recording/costs.h"

// Tracing stays on for the rest of the process.
bool measure_trace_costs(TraceCosts *costs, Error *error);
