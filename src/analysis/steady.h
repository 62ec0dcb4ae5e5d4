// A traced program's steady work, apart from its start-up.
#pragma once

#include "timeline/stretch.h"
#include "timeline/timeline.h"

// It starts after the last setting-up that comes early in the work, and ends with the last kernel.
// The timeline must hold some work.
Stretch steady_stretch(const Timeline *timeline);
