// Samples a batch in interleaved rounds, so that drift in the machine touches every point alike.
#pragma once

#include "experiment/measure/calibrations.h"
#include "experiment/measure/child.h"

bool sample_together(Child *child, Calibrations *calibrations, const Batch *batch, Error *error);
