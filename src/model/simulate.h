// The model: a deterministic event simulation that turns a plan into a timeline.
#pragma once

#include "model/profile.h"
#include "timeline/timeline.h"

// The point must be possible. Fails, naming it, on what the model or the device cannot do.
bool simulate(const Point *point, const Profile *profile, Timeline *timeline, Error *error);

bool model_covers(KindId kind, Error *error);
