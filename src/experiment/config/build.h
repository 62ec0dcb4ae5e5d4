// Turns a point into its plan: each worker's steps on its stream, and around them the join, and the
// gate or graph that the launch mode asks for.
#pragma once

#include "experiment/config/kinds.h"
#include "experiment/config/steps.h"
#include "plan/plan.h"

// Fails, with the reason, on a combination of keys that cannot work on any device.
bool plan_is_possible(const Point *point, Error *error);

// The point must be possible.
Plan plan_build(const Point *point);
// One step and the join, to time the step with the device to itself.
Plan plan_of_one_step(Action action, Work work);

// A rough time for the point's work done one piece after another, on a small GPU.
double rough_serial_us(const Point *point);
