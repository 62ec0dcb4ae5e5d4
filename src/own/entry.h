// The kernels that a PTX text declares.
#pragma once

#include "base/error.h"

typedef struct {
    char *symbol;
    char *name;       // demangled: with its parameters' types, unless it is extern "C"
    char *parameters; // as PTX declares them
    bool syncs_grid;  // it uses what only a cooperative launch provides
} Entry;

// By its name as written, with or without its namespace and parameters, or by its symbol. An empty
// name finds the only kernel that is not CUB's or Thrust's. Free the entry after a failure too.
bool entry_find(const char *ptx, const char *function, Entry *entry, Error *error);
void entry_free(Entry *entry);
