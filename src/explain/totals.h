// The time that each kernel, each kind of copy and each CUDA call took, in all and in a pass.
#pragma once

#include "explain/loops/passes.h"

typedef enum { TOTAL_PASS, TOTAL_KERNEL, TOTAL_COPY, TOTAL_CALL, TOTAL_KINDS } TotalKind;
extern const char *const total_kind_names[];

typedef struct {
    TotalKind kind;
    int gpu;
    char name[256];
    int count;
    double time, share;       // the share is in percent of the window
    double each_pass, spread; // the mean and the standard deviation over the passes; NAN with none
} Total;

enum { MOST_TOTALS = 4096 };

// Each GPU's come together. Its first is that of the passes, and the others come longest first.
typedef struct {
    Total at[MOST_TOTALS];
    int count;
} AllTotals;

typedef struct {
    const Total *at;
    int count;
} Totals;

// Adds up to `most`, for one GPU. The calls are those of all the trace's processes.
void add_up(const Trace *trace, int gpu, const Passes *passes, Interval window, int most,
            AllTotals *all);
// Puts them in that order.
void totals_sort(AllTotals *all);
Totals totals_of(const AllTotals *all, int gpu);
