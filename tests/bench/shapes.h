// Random configs of the kind that people write, to hold the model against.
#pragma once

#include "experiment/config/point.h"

// The next possible point from this seed, with under 300 ms of work in all.
Point random_shape(unsigned *seed);
