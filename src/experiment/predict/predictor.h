// The executor that predicts.
#pragma once

#include "base/stats.h"
#include "experiment/config/point.h"
#include "experiment/executor/executor.h"
#include "model/profile.h"

Executor *model_open(const Profile *profile);

// play.c
// The wall time, or NAN when the point cannot be predicted.
double predicted_wall(const Point *point, const Profile *profile);

// The point must be possible. Fails, naming it, on what the model or the device cannot do.
bool simulate(const Point *point, const Profile *profile, Timeline *timeline, Error *error);

bool model_covers(const Point *point, Error *error);

// range.c
// `wall` is the point's predicted time.
Estimate predicted_range(const Point *point, const Profile *profile, double wall);

// calibrate.c
bool calibrate(Executor *executor, Profile *profile, Error *error);
