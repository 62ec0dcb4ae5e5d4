// What the probes of a run have read of the host's core. kernels/core_probe.h has the rule.
#pragma once

#include "experiment/measure/protocol.h"

typedef struct {
    double *readings;
    int count;
    int judged_count; // how many there were when the limit was last found
    double limit;     // a reading above this has met a busy core
} CoreWatch;

// Returns whether the limit has moved.
bool core_watch_add(CoreWatch *watch, const Round *round);

// quiet_core.c: if the probe reads above `limit` here, this moves the thread to a core where it
// does not, or leaves it where it was. With no limit known yet, INFINITY, any clearly quieter core
// will do. The thread is not pinned.
void move_to_quiet_core(double limit);
