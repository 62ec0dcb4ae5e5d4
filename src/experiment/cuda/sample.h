// One sample: new inputs, the timed operations, then a check of every kernel's output.
#pragma once

#include "experiment/cuda/resources.h"

// The operations that timing events enclose. The events go in the stream of the last one.
typedef struct {
    int first, end;
} Enclosed;

// Leaves the calls' times, the kernels' stamps and the core's probe in the resources. `zero` is
// when timing started.
bool take_sample(Resources *resources, int64_t *zero, Error *error);

// The same, giving what events around some of the operations report.
bool take_event_sample(Resources *resources, Enclosed enclosed, double *us, Error *error);

// What comes before and after the timed calls, so that a test can spoil a sample between them.
bool sample_arm(Resources *resources, Error *error);
bool sample_check(Resources *resources, Error *error);
