// The extra host threads of launch = threads. They start before any timing, and spin until needed.
#pragma once

#include "cuda/rig.h"

// Sets rig->crew. Stop it after a failure too.
bool crew_start(Rig *rig, Error *error);
void crew_stop(Crew *crew);

// Lets each thread issue its operations once, and waits until they all have.
void crew_go(Crew *crew);
void crew_gather(Crew *crew);

// Whether every call that the threads have made succeeded.
bool crew_succeeded(const Crew *crew, Error *error);
