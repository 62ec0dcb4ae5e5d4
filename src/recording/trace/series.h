// A series is one rank's kernels of one kind, in one group and one step. A collective takes a
// kernel from each series of its kind.
#pragma once

#include "recording/trace/trace.h"

typedef struct {
    int rank;
    int *ops; // in order
    int count;
} Series;

typedef struct {
    Series *at; // in the order of the ranks
    int count;
} Kind;

typedef struct {
    Kind *at;
    int count;
} Kinds;

Kinds kinds_of(const Trace *trace);
void kinds_free(Kinds *kinds);

// clocks.c: by rank, how much to add to its times so that its collectives end with the others'.
// Free the list.
double *find_offsets(const Trace *trace, const Kinds *kinds);
