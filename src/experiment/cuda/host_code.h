// The user's host functions on the GPU. Only running one shows what it launches.
#pragma once

#include "experiment/cuda/resources.h"

// Calls the only step of a plan a few times, to fill in all of `alone` but its time.
bool host_code_inspect(Resources *resources, const Device *device, Alone *alone, Error *error);
// Fails, with the reason, if one of the plan's cannot go in its graph or behind its gate.
bool host_code_can_be_queued(const Plan *plan, const AloneTimes *alone_times, Error *error);
// A function sets up its library in its first call, which no capture or sample may hold.
bool host_code_warm_up(Resources *resources, Error *error);
