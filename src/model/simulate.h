// The model: a deterministic event simulation that plays a plan by CUDA's rules.
#pragma once

#include "model/delays.h"
#include "plan/layout.h"

// The machine that a plan is played on.
typedef struct {
    Profile profile;
    Delays delays;
    bool endless_room, endless_throughput; // for recorded kernels, to ask what those limits cost
} Machine;

Machine machine_of(const Profile *profile);

// Each operation's times, or NULL when the host never gets to its last call. Free them.
OpTimes *simulate_plan(const Plan *plan, const Machine *machine);
// When the plan ends, or NAN if it never does.
double replay(const Plan *plan, const Machine *machine);
