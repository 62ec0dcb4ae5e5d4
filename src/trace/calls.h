// A traced program's calls, as the host's side of a timeline.
#pragma once

#include "timeline/timeline.h"
#include "trace/recording.h"

// Adds the calls to the timeline, with CPU work in the long gaps between them, and frees them. Each
// work record's `correlation` becomes its call's span, or NO_CALL. `zero` is on the host's clock.
void add_calls(Timeline *timeline, Recording *recording, int64_t zero);
#define NO_CALL UINT32_MAX
