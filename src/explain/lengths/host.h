// The time between two calls is a framework's dispatch, the program's own work, or blocked. A fix
// can remove the first, and only move the others.
//
// Operators, ranges and Python frames show which it is. What they leave open is split by its
// length, and that is an assumption.
#pragma once

#include "recording/trace/trace.h"

// A gap is cut wherever its thread enters or leaves a scope.
typedef struct {
    const Trace *trace;
    int op;
    double at, end;
    double woken; // until then, it was waiting for another thread
    int slice;    // its thread's at that time, or NONE
    int scope;
    double time; // of the piece, with no tracer
} Piece;

// for (Piece piece = pieces_of(trace, op); next_piece(&piece);)
Piece pieces_of(const Trace *trace, int op);
bool next_piece(Piece *piece);

// The time before an operation, by what its thread was doing.
typedef struct {
    double of[DOING_BLOCKED + 1];
    float whole;
} Gap;

Gap gap_before(const Trace *trace, int op);

// The length of an unexplained gap of which half is taken for dispatch, on this host.
double longest_dispatch(const Trace *trace);
// Of the time that nothing explains, the share that is taken for own work.
double guessed_share(Gap gap, double longest);
// With that share.
float own_work_in(Gap gap, double longest);
