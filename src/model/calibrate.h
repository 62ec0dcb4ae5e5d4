// Measures a profile.
#pragma once

#include "model/profile.h"
#include "run/executor.h"

bool calibrate(Executor *executor, Profile *profile, Error *error);
