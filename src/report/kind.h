// How each kind of experiment is reported. Each has a file in src/report/kinds, which
// also holds the table of them.
#pragma once

#include "report/columns.h"
#include "report/document/document.h"
#include "report/graph.h"

typedef struct {
    const Column *const *columns; // the lists end with NULL
    void (*conclude)(Document *out, const Sweep *sweep);
    const Graph *const *graphs;
} KindReport;

#define COLUMNS(...)          \
    (const Column *const[]) { \
        __VA_ARGS__, NULL     \
    }
#define GRAPHS(...)          \
    (const Graph *const[]) { \
        __VA_ARGS__, NULL    \
    }

extern const KindReport fanout_kind, latency_kind, blocking_kind, cpu_overlap_kind, pipeline_kind,
    loop_kind, own_kernel_kind, side_by_side_kind;
extern const KindReport *const kind_reports[];

// Where keys outside `loose` are swept too, says which setting of them, that of `row`, is spoken
// of. Gives those rows; free the list.
Rows narrow_conclusion(Document *out, const Sweep *sweep, const Row *row, KeySet loose);
// The same for each such setting in turn.
void conclude_each(Document *out, const Sweep *sweep, KeySet loose,
                   void (*conclude)(Document *out, Rows rows));
