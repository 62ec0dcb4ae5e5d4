// A loop shows as a marker: a kind of launch that comes once in each turn, with like launches in
// between. This finds the markers, and the turns that each one marks.
#pragma once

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

void turns_free(Turns *turns);

typedef struct {
    Turns *at;
    int count;
} Loops;

// Those whose turns are ranges that the program named, or runs of one of its functions. They may
// lie within each other.
Loops loops_of_ranges(const Launches *launches, Stretch within);
Loops loops_of_functions(const Launches *launches, Stretch within);

// by_lines.c: those that a live trace's stacks show.
typedef struct {
    Loops loops;
    Stretch *unread; // where the stacks cannot tell whether there is a loop
    int unread_count;
} LineLoops;

LineLoops loops_of_lines(const Launches *launches);

static inline Stretch stretch_of(const Turns *turns) {
    return (Stretch){turns->starts[0], turns->starts[turns->count]};
}

typedef struct {
    Sorting sorting;
    const int *marks; // its launches, where they come at even steps
    int count, step;
    int promise; // the most that its turns can hold
} Marker;

// The most promising come first.
typedef struct {
    Marker *at;
    int count;
    int *marks; // of them all
} Markers;

Markers find_markers(const Launches *launches, Stretch within);
void markers_free(Markers *markers);

// Those that are alike in what they launch, and not only in how much.
Turns turns_of_marker(const Launches *launches, const Marker *marker, Stretch within);

// Whether two turns are of about the same size.
bool steps_are_alike(int a, int b);

// by_launches.c: in the order in which they ran. None overlaps another.
Loops find_loops(const Launches *launches);
void loops_free(Loops *loops);
