// PyTorch's backward pass runs in a thread with no Python frames. Its native stack still shows the
// operator, as a function such as torch::autograd::generated::MmBackward0::apply.
#pragma once

#include <elfutils/libdwfl.h>

#include "base/ids.h"

typedef struct {
    Dwarf_Addr start, end;
    char *name;
} BackwardOperator;

// A zeroed one is empty.
typedef struct {
    Ids searched; // modules
    BackwardOperator *at;
    int count;
} BackwardOperators;

// Such as "MmBackward0", or NULL.
const char *backward_operator_at(BackwardOperators *known, Dwfl_Module *module, Dwarf_Addr address);
void backward_operators_free(BackwardOperators *known);
