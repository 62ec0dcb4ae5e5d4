// Samples a batch in interleaved rounds, so that drift in the machine touches every point alike.
#pragma once

#include "measure/calibrations.h"
#include "measure/child.h"

bool sample_together(Child *child, Calibrations *calibrations, const Batch *batch, Error *error);
