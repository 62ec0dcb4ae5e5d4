// Several ranks as one job. The fixes are searched for on the rank that holds the job up most. Each
// is then made on every rank, and priced by replaying them together.
#pragma once

#include "explain/account/spending.h"
#include "explain/lengths/baseline.h"
#include "explain/loops/window.h"
#include "explain/ranks/rank_rows.h"

struct Job {
    const Baseline *whole;
    Baseline *ranks; // by rank
    double *on_path; // likewise
    int count;
    int lead; // it has the most of the critical path
};

void job_open(Job *job, const Baseline *whole);
void job_close(Job *job);

// lateness.c
void describe_ranks(const Job *job, const Places *places, const Spending *spending, RankRows *rows);

// common.c
// The rank whose phases stand for the job's: the one whose recording began last, or the one that
// spends clearly longer in the range that is asked for.
int reference_rank(const Trace *trace, WindowChoice choice);
// Leaves the passes of its main loop that every rank recorded. Gives how many are lost at the end.
int keep_common_passes(const Trace *trace, SteadyLoops *steady);
