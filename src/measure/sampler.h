// Samples a batch in interleaved rounds, so that drift in the machine touches every point alike.
#pragma once

#include "measure/child.h"

bool sample_together(Child *child, const Batch *batch, Error *error);
