// What is measured on a machine after a program has been traced there: what the tracer adds, so
// that it can be taken out again, and how fast pinned copies are, which the program may never have
// shown.
#pragma once

#include "base/field.h"

// Each is NAN when it is not known.
typedef struct {
    // Microseconds that tracing adds on the host,
    double launch;       // to a launch
    double memset;       // to a memset
    double copy;         // to a copy
    double event;        // to recording an event, or making a stream wait for it
    double call;         // to any other call
    double graph_launch; // to cudaGraphLaunch, besides
    double graph_node;   // this for each node
    double graph_build;  // to building, first launching and destroying a graph, for each node
    double range;        // to each operator or named range
    double frame;        // to each Python function
                         // and on the device,
    double kernel;       // to each kernel in a stream
    double node;         // or in a graph
    double memset_run;   // and to each memset

    double upload, download; // GB/s
    double crossing;         // how many times slower both are when they run at once
} TraceCosts;

extern const Field trace_cost_fields[];
TraceCosts unknown_trace_costs(void);
