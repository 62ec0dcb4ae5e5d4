// The ways to run the worklist's loop until its count is 0.
#pragma once

#include <cuda_runtime_api.h>

#include "experiment/config/point.h"
#include "experiment/cuda/resources.h"
#include "worklist.h"

typedef struct {
    Control control;
    int every; // passes between checks
    uint32_t items;
    Worklist list;
    cudaGraphExec_t graph;
    unsigned resident_blocks; // for the persistent kernel
    CallTime *copies;         // each read of the count by the host
    int copy_count;
} Loop;

// Fails, saying so, when the control needs a newer toolkit than this program was built with.
bool control_is_built(Control control, Error *error);
// Builds what the control needs beforehand. Close it after a failure too.
bool control_open(Loop *loop, const Device *device, Error *error);
bool control_close(Loop *loop, Error *error);
// Returns once the host knows that the loop has ended.
bool control_run(Loop *loop, Error *error);
