// The data that a pipeline carries up, through its kernel and back to where it came from.
// For any other plan, and during a warm-up, these do nothing.
#pragma once

#include "cuda/rig.h"

void cargo_fill(const Rig *rig);
// Checks every word.
bool cargo_check(const Rig *rig, Error *error);
