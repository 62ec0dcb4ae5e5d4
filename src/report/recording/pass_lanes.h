// How the bars of a pass fall into lanes, for the page and for the graph.
#pragma once

#include "base/text.h"
#include "explain/picture.h"

enum { MOST_LANES_DRAWN = 24 }; // of each version
extern const char *const bar_legends[];

// The version's lane after that of `bar`, as its first bar; or NULL. With no bar, its first lane.
const Bar *next_lane(const Picture *picture, Version version, const Bar *bar);
bool share_a_lane(const Bar *a, const Bar *b);
Label lane_name(const Bar *bar);
double version_length(const Picture *picture, Version version);
