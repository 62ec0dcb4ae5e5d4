// Where and how a run was made, as lines for people.
#pragma once

#include "results/meta.h"

enum { FACT_COUNT = 13 };

typedef struct {
    const char *name;
    char value[1024]; // empty when it is not known
    bool varies;      // it is expected to differ between any two runs
    bool is_private;  // so no page shows it
} Fact;

typedef struct {
    Fact at[FACT_COUNT];
} Facts;

Facts facts_of(const Meta *meta);
// "measured on NVIDIA H200".
Description provenance(const Meta *meta);
