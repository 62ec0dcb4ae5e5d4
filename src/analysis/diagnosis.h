// What a traced program's timeline says about it.
#pragma once

#include "analysis/activity.h"
#include "analysis/finding.h"
#include "analysis/limit.h"

typedef struct {
    Interval steady;
    double loading;   // the part of start-up that went to loading kernels
    double ideal;     // the longest chain of work that streams and events keep in order
    double focus;     // a time at which the first finding shows
    int kernel_count; // in the steady work
    Activity activity;
    Finding findings[LIMIT_COUNT]; // the costliest first
    int finding_count;
} Diagnosis;

// The timeline must hold some work.
void diagnose(Timeline *timeline, const Device *device, Diagnosis *diagnosis);
