// The phases of a run as they are reported. Every part of the recording is in one.
#pragma once

#include "explain/phases/course.h"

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
} Phase;

enum { MOST_PHASES = 512 };

typedef struct {
    Phase at[MOST_PHASES];
    int count;
} Phases;

// A phase that the window starts or ends in is cut in two there.
void list_phases(const Course *course, Interval all, Interval window, Phases *phases);
