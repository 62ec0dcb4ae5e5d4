// The data that a pipeline carries up, through its kernel and back to where it came from.
// For any other plan, and during a warm-up, these do nothing.
#pragma once

#include "experiment/cuda/resources.h"

void pipeline_data_fill(const Resources *resources);
// Checks every word.
bool pipeline_data_check(const Resources *resources, Error *error);
