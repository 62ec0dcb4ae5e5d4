// Turns the stacks of one traced process, as it and the sampler wrote them, into a recording's
// sites.
#pragma once

#include "recording/tracer/symbols.h"

typedef struct {
    Recording *recording;
    Symbols *symbols;
    bool quotes_source;
    Names files;
    char **sources; // by file; NULL for one that cannot be read
} Stacks;

void stacks_close(Stacks *stacks);

// Each gives a site's number, or 0, and takes the innermost frame first. An earlier release wrote a
// stack as text: a Python traceback, which this writes over, or addresses in hex.
uint32_t site_of_stack(Stacks *stacks, char *text);
uint32_t site_of_addresses(Stacks *stacks, const uintptr_t *addresses, int count);
// One line of a traceback, below the site `caller`.
uint32_t site_of_python_frame(Stacks *stacks, const char *frame, uint32_t caller);
