// The kinds of experiment. A new one is a row here and a word in kind_names.
#pragma once

#include "report/graph.h"
#include "report/table.h"
#include "run/run.h"

typedef struct {
    bool (*run)(Run *run, const Experiment *experiment, int first, Error *error);
    const Column *const *columns; // of the printed table; the lists end with NULL
    void (*conclude)(FILE *out, const Study *study);
    const Graph *const *graphs;
} Kind;

extern const Kind kinds[KIND_COUNT];
