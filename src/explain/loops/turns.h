// A loop is a list of turns, each of some launches in a row. Three kinds of sign show loops, each
// read by a file of its own, and loops.c chooses among what they find.
#pragma once

#include <sys/param.h>

#include "explain/loops/launches.h"
#include "plan/thresholds.h"

enum { FEWEST_TURNS = 3 };

// Turn i has the launches from starts[i] up to starts[i + 1].
typedef struct {
    int *starts;
    int count;       // 0 for no loop
    int step;        // the launches in a usual turn
    int held;        // the launches in its like turns, less a price for the others
    Sorting sorting; // in which its marker is one
    Interval *named; // by turn: its range or its function's run; or NULL
    int site;        // the line at which each turn starts, from 1; or 0
    bool are_steps;  // those ranges are the profiler's
} Turns;

typedef struct {
    Turns *at;
    int count;
} Loops;

static inline Stretch stretch_of(const Turns *turns) {
    return (Stretch){turns->starts[0], turns->starts[turns->count]};
}

// Whether two turns are of about the same size.
static inline bool steps_are_alike(int a, int b) {
    return MIN(a, b) >= ALIKE * MAX(a, b);
}

void turns_free(Turns *turns);
void loops_free(Loops *loops);
bool can_be_passes(const Launches *launches, const Turns *turns);
// Takes over the turns, and frees them if they cannot be passes.
void add_if_passes(Loops *loops, const Launches *launches, Turns turns);
int most_held(const Loops *loops);

// by_lines.c: the loops that a live trace's stacks show.
typedef struct {
    Loops loops;
    Stretch *unread; // where the stacks cannot tell whether there is a loop
    int unread_count;
} LineLoops;

LineLoops loops_of_lines(const Launches *launches);

// by_ranges.c: those whose turns are ranges that the program named, or runs of one of its
// functions. They may lie within each other.
Loops loops_of_ranges(const Launches *launches, Stretch within);
Loops loops_of_functions(const Launches *launches, Stretch within);

// by_markers.c: adds those that the launches alone show, and that may beat the other candidates.
void add_loops_of_markers(Loops *candidates, const Launches *launches, Stretch within);

// loops.c: in the order in which they ran. None overlaps another.
Loops find_loops(const Launches *launches);
