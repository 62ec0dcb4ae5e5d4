// The time that each kernel, each kind of copy and each CUDA call took, in all and in a pass.
#pragma once

#include "explain/passes.h"

typedef enum { TOTAL_PASS, TOTAL_KERNEL, TOTAL_COPY, TOTAL_CALL, TOTAL_KINDS } TotalKind;
extern const char *const total_kind_names[];

typedef struct {
    TotalKind kind;
    char name[256];
    int count;
    double time, share;       // the share is in percent of the window
    double each_pass, spread; // the mean and the standard deviation over the passes; NAN with none
} Total;

enum { MOST_TOTALS = 1024 };

// The first is the passes' own, and the others come longest first.
typedef struct {
    Total at[MOST_TOTALS];
    int count;
} Totals;

// The calls are those of all the trace's processes.
void add_up(const Trace *trace, int device, const Passes *passes, Interval window, Totals *totals);

// "pinned upload" or "memset", for work that is no kernel.
const char *copy_name(const Plan *plan, const Op *op);
