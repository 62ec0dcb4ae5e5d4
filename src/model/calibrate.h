// Measures a profile.
#pragma once

#include "executor/executor.h"
#include "model/profile.h"

bool calibrate(Executor *executor, Profile *profile, Error *error);
