// For an experiment's verdict, the changes that should cure it.
#pragma once

#include "experiment/cures/offers.h"

// There is at least one. Each is one change and has a possible plan, or else is only words.
Cures cures_for(const Point *point, const Verdict *verdict, const Timeline *timeline,
                const Device *device);
