// Each cause in words, with the figures that show it.
#pragma once

#include "analysis/path.h"
#include "base/units.h"

typedef struct {
    char text[256];
} Clause;

Clause evidence_for(const Scene *scene, const CriticalPath *path, Limit cause);
Clause blocked_call_evidence(const Scene *scene, const Blame *blame);

// The kernel whose blocks filled the SMs.
const Span *crowding_kernel(const Scene *scene, const Blame *blame);
