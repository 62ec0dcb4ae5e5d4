// The executor that predicts.
#pragma once

#include "executor/executor.h"
#include "model/profile.h"

Executor *model_open(const Profile *profile);

// The wall time, or NAN when the point cannot be predicted.
double predicted_wall(const Point *point, const Profile *profile);
