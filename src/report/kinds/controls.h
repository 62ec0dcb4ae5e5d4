// What a fanout experiment says when it is about stream controls and not about the number of
// streams.
#pragma once

#include "report/document/document.h"
#include "report/graph.h"

// Says what a watched stream, a chain of kernels or signals come to. False if it has none of them.
bool conclude_controls(Document *out, const Sweep *sweep);

extern const Graph latency_graph, chain_graph;
