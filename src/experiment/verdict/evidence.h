// Each cause in words, with the figures that show it.
#pragma once

#include "base/units.h"
#include "experiment/verdict/path.h"

typedef struct {
    char text[256];
} Clause;

Clause evidence_for(const TimelineIndex *indexed, const CriticalPath *path, Limit cause);
Clause blocked_call_evidence(const TimelineIndex *indexed, const Blame *blame);

// What the SMs ran out of.
SmResource resource_behind(const TimelineIndex *indexed, const Blame *blame);
