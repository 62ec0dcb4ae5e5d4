// A plan: a point as a flat list of operations on numbered streams. No CUDA call builds it.
#pragma once

#include <stdio.h>

#include "config/steps.h"

// Streams count from 0, and the join stream is the last. The legacy default stream has no number.
enum { DEFAULT_STREAM = NONE };

typedef struct {
    Action action;
    int stream;
    int thread;
    int worker; // NONE for the plan's own operations
    int step;   // likewise
    int slot;   // which event, allocation or kernel record it uses
} Op;

typedef struct {
    Point point;
    Steps steps;
    Op *ops; // in the order of issue, thread by thread
    int op_count;
    int captured_count; // this many operations at the start go into a graph
    int worker_count;
    int join_stream;
    int thread_count;
    int event_count;
    int allocation_count;
    int record_count;     // one for each worker's kernel
    int workers_a_launch; // more than 1 only when fused
} Plan;

// Fails, with the reason, on a combination of keys that cannot work on any device.
bool plan_is_possible(const Point *point, Error *error);

// The point must be possible.
Plan plan_build(const Point *point);
void plan_free(Plan *plan);

StreamKind plan_stream_kind(const Plan *plan, int stream);
bool plan_has_own_kernel(const Plan *plan);
int64_t plan_result_bytes(const Plan *plan);
void plan_print(FILE *out, const Plan *plan);

int point_worker_count(const Point *point);

// A rough time for the point's work done one piece after another, on a small GPU.
double rough_serial_us(const Point *point);
