// One cause of a traced program's lost time, in words.
#pragma once

#include "analysis/ledger.h"
#include "analysis/verdict.h"

typedef struct {
    Limit limit;
    Detail detail;
    double cost;
    char evidence[512];
    char calls[256];   // the costliest few
    char kernels[512]; // likewise
    char advice[320];
} Finding;

// The cause must have claimed something.
Finding finding_for(const Ledger *ledger, Limit cause, double cost);
