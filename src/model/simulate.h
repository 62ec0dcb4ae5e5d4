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

// A stretch of the critical path, in which one operation was doing one thing.
typedef enum {
    LEG_GAP,       // its thread was on the way to its call
    LEG_CALL,      // in the call, and not waiting
    LEG_HAND_OVER, // from the end of what the call waited for until it returned
    LEG_TO_DEVICE, // from the call until its work could start
    LEG_BETWEEN,   // from the end of earlier work until then
    LEG_LATE,      // a delay that the recording shows, and no rule explains
    LEG_WORK,
} LegKind;

// A long recording has millions of these.
typedef struct {
    unsigned op : 29;
    LegKind kind : 3;
    float time;
} Leg;

// A critical path, from its end to its start. The legs add up to `end`. A plan that never ends has
// none.
typedef struct {
    Leg *at; // free them
    int count;
    double end; // as replay() gives it
} Legs;

// Of a recorded plan. If `times` is not NULL, it gets what simulate_plan() would give.
Legs critical_legs(const Plan *plan, const Machine *machine, OpTimes **times);
