// How far a measurement may lie from a prediction. The model's error is mostly in the host's costs,
// so the range comes from playing the point again on a quicker host and on a slower one.
#pragma once

#include "base/stats.h"
#include "experiment/config/point.h"
#include "model/profile.h"

// `wall` is the point's predicted time.
Estimate predicted_range(const Point *point, const Profile *profile, double wall);
