// The short delays between one thing and the next on a device. A profile has them for experiments.
// A recording shows its own, since they differ between machines and grow under a tracer.
#pragma once

#include "model/profile.h"
#include "plan/order.h"

typedef enum {
    // From a call's return to the start of its work, which may be less than 0:
    DELAY_DISPATCH,
    DELAY_COPY_DISPATCH,
    DELAY_GRAPH_DISPATCH, // from the start of that call
    // From the end of one piece of work to the start of the next:
    DELAY_GAP,
    DELAY_TO_COPY,
    DELAY_FROM_COPY,
    DELAY_COPY_GAP,
    DELAY_BARRIER,
    DELAY_NODE_GAP,
    DELAY_GRAPH_GAP,
    DELAY_DEPENDENT_GAP,
    DELAY_TO_HOST_FUNCTION,
    DELAY_FROM_HOST_FUNCTION,
    DELAY_NONE,
    DELAY_COUNT,
} Delay;

typedef struct {
    double of[DELAY_COUNT];
} Delays;

Delays delays_of(const Profile *profile);

// Which of them comes before the operation's work: after its call, and after one of its edges.
Delay delay_after_call(const Op *op);
Delay delay_on_edge(const Plan *plan, const Op *op, Edges edges, Edge edge);
