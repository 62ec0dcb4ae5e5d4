// The user's kernel does not stamp itself, so its times come from CUPTI.
#pragma once

#include "cuda/rig.h"

bool own_times_start(Error *error);
// After a sample: puts each launch's start and end in its record, on the host's clock.
bool own_times_collect(Rig *rig, Error *error);
