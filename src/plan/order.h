// CUDA's rules of order, stated once. Operations are shown to an Order as they are issued, and it
// answers with typed edges to the earlier ones that each must wait for. The model, the verdict, the
// drawings and the reading of a recording all use these edges.
#pragma once

#include "plan/plan.h"

typedef enum {
    // The operation's work on the device waits for the end of the earlier one:
    EDGE_STREAM,     // which is before it in its stream
    EDGE_EVENT,      // which recorded its event, or joined every stream
    EDGE_BARRIER,    // by the rules of the legacy default stream
    EDGE_DEPENDENCY, // as in a graph
    EDGE_LOADING,    // because a module cannot be loaded while the context is busy
    // Its call does not return until the earlier one, or its own work, has ended:
    EDGE_HOST_WAIT,
} EdgeKind;

typedef struct {
    EdgeKind kind;
    int earlier;
} Edge;

typedef struct {
    Edge *at;
    int count;
    int last_work; // before this operation in its stream, passing over markers; or NONE
} Edges;

typedef struct Order Order;

Order *order_new(const Plan *plan);
void order_free(Order *order);

// The edges last until the next call.
Edges order_issue(Order *order, int index);
