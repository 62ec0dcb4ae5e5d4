// The starts and ends of one device's work, in order of time.
#pragma once

#include "recording/trace/trace.h"

typedef struct {
    double time;
    int op;
    bool starts;
} WorkEdge;

// Free the list. Work of no length is left out.
WorkEdge *work_edges(const Trace *trace, int device, int *count);
