// Measures a profile.
#pragma once

#include "experiment/executor/executor.h"
#include "model/profile.h"

bool calibrate(Executor *executor, Profile *profile, Error *error);
