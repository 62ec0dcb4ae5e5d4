// Each new process would find a kernel's effort anew, at whatever clock it then has. The first that
// was found is kept, so that every point and cure of a run does the same work.
#pragma once

#include "experiment/config/point.h"
#include "plan/layout.h"

typedef struct {
    Work work;
    Alone alone;
} Calibration;

typedef struct {
    Calibration *at;
    int count;
} Calibrations;

// Replaces the figures of the kernels that are known, and learns the others.
void keep_first_calibrations(Calibrations *known, const Point *point, AloneTimes *alone_times);
