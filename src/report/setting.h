// A point's setting, short enough for a graph's labels.
#pragma once

#include "results/sweep.h"

// As point_describe(), but of a kernel's arguments it gives only those that are swept.
Description brief_setting(const Sweep *sweep, const Row *row, KeySet shown);
