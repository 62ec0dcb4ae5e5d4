// The data that a pipeline carries up, through its kernel and back to where it came from.
// For any other plan, and during a warm-up, these do nothing.
//
// One core takes far longer over all the words than the link does, so only a point's first round
// has them all. Sharing the work among cores is no cure: the copies then take about 4% longer.
#pragma once

#include "experiment/cuda/resources.h"

void pipeline_data_fill(const Resources *resources);
bool pipeline_data_check(const Resources *resources, Error *error);
