// Why did this wait? Asked of device work that was ready, and of a host call that took long.
#pragma once

#include "experiment/verdict/index.h"
#include "plan/limit.h"

typedef struct {
    Limit cause;
    int holder;  // the work whose end let it go, or NONE
    int witness; // the span that best shows the cause
} Wait;

// `ready` is when the work had been issued and its stream let it run.
Wait explain_late_start(const TimelineIndex *indexed, int work, double ready);

// The device work that a call had waited for by the time `until`, or NONE.
int call_waited_for(const TimelineIndex *indexed, int call, double until);
