// The kernels that a PTX text declares.
#pragma once

#include "base/error.h"
#include "plan/work.h"

// What a kernel's attributes demand of its launches.
typedef struct {
    int most_threads; // by __launch_bounds__; or 0
    Extent cluster;   // by __cluster_dims__; or zeros
} Bounds;

typedef struct {
    char *symbol;
    char *name;       // demangled: with its parameters' types, unless it is extern "C"
    char *parameters; // as PTX declares them
    bool syncs_grid;  // it uses what only a cooperative launch provides
    bool reads_block_y, reads_thread_y;
    Bounds bounds;
} Entry;

// By its name as written, with or without its namespace and parameters, or by its symbol. An empty
// name finds the only kernel that is not CUB's or Thrust's. Free the entry after a failure too.
bool entry_find(const char *ptx, const char *function, Entry *entry, Error *error);
void entry_free(Entry *entry);

bool bounds_allow(const Bounds *bounds, const Work *work, Error *error);
