// The critical path: every microsecond of the wall time, put down to one part and one cause.
#pragma once

#include "experiment/verdict/index.h"
#include "plan/limit.h"

typedef struct {
    double time;
    int witness; // the span that shows the cause at its worst, or NONE
    int holder;  // the work that the witness waited for, or NONE
    double held; // for how long
} Blame;

typedef struct {
    double parts[PART_COUNT];
    Blame causes[LIMIT_COUNT]; // LIMIT_NONE holds the work itself
} CriticalPath;

CriticalPath critical_path(const TimelineIndex *indexed);
// The same for one worker's latency.
CriticalPath critical_path_of(const TimelineIndex *indexed, WorkerSpan part);
