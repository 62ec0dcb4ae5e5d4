// The phases of a run as they are reported. Every part of the recording is in one.
#pragma once

#include "explain/loops/steady.h"

typedef enum { PHASE_START_UP, PHASE_LOOP, PHASE_END, PHASE_KINDS } PhaseKind;
extern const char *const phase_names[];

// What lies between two loops is the start-up of the second. Work that does not repeat is a loop
// with no passes.
typedef struct {
    PhaseKind kind;
    double start, end; // from the start of the recording
    int pass_count;    // or NONE
    double pass;       // their mean time
    int is_window;
    char file[256]; // where each pass starts, if the stacks show that
    int line;       // or NONE
} Phase;

// One pass of a loop, or in a long run several in a row.
typedef struct {
    PhaseKind kind; // start-up for its warm-up
    double start;
    int count;
    double mean, longest;
    int is_window;
} PassRow;

enum { MOST_PHASES = 512, MOST_PASS_ROWS = 1024 };

typedef struct {
    Phase at[MOST_PHASES];
    int count;
    PassRow passes[MOST_PASS_ROWS];
    int pass_row_count;
} Phases;

// A phase that the window starts or ends in is cut in two there.
void list_phases(const Trace *trace, const SteadyLoops *steady, Interval all, Interval window,
                 Phases *phases);
