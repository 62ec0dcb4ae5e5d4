// A traced program has no workers to follow, so each delay in it is claimed by a cause. A cause
// costs the time for which it holds up anything at all.
#pragma once

#include "analysis/path.h"
#include "timeline/interval.h"

typedef struct {
    Interval *delays;
    int count;
    double *calls, *kernels; // by name: the delay that each had a part in
    Blame worst;             // the longest delay
    double worst_at;
} Account;

typedef struct {
    const TimelineIndex *indexed;
    Interval steady;
    Account accounts[LIMIT_COUNT];
} Ledger;

typedef struct {
    Limit cause;
    Interval delay;
    int witness, holder; // as in a Blame
    int call;            // the call to name
    int work;            // the work that was held up
} Claim;

Ledger ledger_open(const TimelineIndex *indexed, Interval steady);
void ledger_claim(Ledger *ledger, Claim claim);
double ledger_cost(Ledger *ledger, Limit cause);
void ledger_close(Ledger *ledger);

// The end of a delay, as long as the part of it in which the SMs had room, or no kernel ran.
Interval while_there_was_room(const Ledger *ledger, Interval delay);
Interval while_no_kernel_ran(const Ledger *ledger, Interval delay);
