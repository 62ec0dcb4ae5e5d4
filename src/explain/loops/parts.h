// Processes that share no GPU cannot hold each other up in any way that a recording shows. Each
// such part is replayed by itself, so that a sound one cannot hide what a fix wins in another.
#pragma once

#include "recording/trace/trace.h"

typedef struct {
    int of_gpu[MOST_GPUS]; // each one's part; NONE for a GPU with no work
    int *of_process;       // likewise
    int count, gpu_count;
} Parts;

// Free `of_process`.
Parts parts_of(const Trace *trace);
// Free it with trace_part_free().
Trace take_part(const Trace *trace, const Parts *parts, int part);
