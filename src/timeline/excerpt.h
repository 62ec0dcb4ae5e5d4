#pragma once

#include "timeline/stretch.h"
#include "timeline/timeline.h"

// Up to `most` device operations that were issued within `bounds` and around the time `focus`, with
// their calls and those between. Links to anything else are cut.
Timeline timeline_excerpt(const Timeline *timeline, Stretch bounds, double focus, int most);
