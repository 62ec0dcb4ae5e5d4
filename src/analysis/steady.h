// A traced program's steady work, apart from its start-up.
#pragma once

#include "timeline/interval.h"
#include "timeline/timeline.h"

// It starts after the last setting-up that comes early in the work, and ends with the last kernel.
// The timeline must hold some work.
Interval steady_stretch(const Timeline *timeline);
