// The part of a long timeline that is small enough to draw.
#pragma once

#include "timeline/interval.h"
#include "timeline/timeline.h"

// Up to `most` device operations that were issued within `bounds` and around the time `focus`, with
// their calls and those between. Links to anything else are cut.
Timeline timeline_excerpt(const Timeline *timeline, Interval bounds, double focus, int most);

// Numbers an excerpt's streams and threads from 0 with no gaps, and starts it at 0. `streams` gets
// the names that they had. Returns the time that 0 stands for.
double excerpt_for_drawing(Timeline *excerpt, Names *streams);
