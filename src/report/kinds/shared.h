// What one kind of experiment's report borrows from another's.
#pragma once

#include "report/kind.h"

static inline Label length_of(const Row *row) {
    return key_text(KEY_LENGTH, row->point.work.length);
}

// fanout.c: what each extra stream adds, from two rows or more.
typedef struct {
    double wall, submit;
} StreamCost;

StreamCost stream_cost(Rows by_streams);
// A sentence with no full stop.
Description stream_cost_text(StreamCost cost);

// The length at which rows, sorted by length, first reach a fraction of their ideal speed-up:
// 0 when the shortest does, and NAN when none does.
double length_to_reach(Rows by_length, double fraction);

// controls.c: says what a watched stream, a chain of kernels or signals come to. False if the sweep
// has none of them.
bool conclude_controls(Document *out, const Sweep *sweep);
extern const Graph latency_graph, chain_graph;

// own_kernel.c: whether many streams gave the output that one gives, and how the kernels were
// timed.
void tell_of_output(Document *out, const Sweep *sweep);
