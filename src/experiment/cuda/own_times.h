// The user's kernel does not stamp itself, so its times come from CUPTI.
#pragma once

#include "experiment/cuda/raw_round.h"
#include "experiment/cuda/resources.h"

bool own_times_start(Error *error);
// For the last `count` samples, puts each launch's start and end in its record, on the
// host's clock. The next launch takes CUPTI a millisecond, so this must not come between samples.
bool own_times_collect(const Resources *resources, const RawSample *samples, int count,
                       Error *error);
