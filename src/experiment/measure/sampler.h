// Samples a batch in interleaved rounds, so that drift in the machine touches every point alike.
#pragma once

#include "experiment/measure/calibrations.h"
#include "experiment/measure/child.h"
#include "experiment/measure/core_watch.h"

// What lasts from one batch to the next.
typedef struct {
    Child child;
    Calibrations calibrations;
    CoreWatch core;
} Lab;

// Samples the `count` points of the batch whose indexes are `chosen`.
bool sample_together(Lab *lab, const Batch *batch, const int *chosen, int count, Error *error);
