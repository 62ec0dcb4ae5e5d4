// What a recording says of its program: where the time went, and what each fix would win.
#pragma once

#include "explain/account/account.h"
#include "explain/account/what_if.h"
#include "explain/activity.h"
#include "explain/fixes/finding.h"
#include "explain/loops/phases.h"
#include "explain/loops/window.h"
#include "explain/picture/picture.h"
#include "explain/ranks/rank_rows.h"
#include "explain/totals.h"
#include "recording/costs.h"
#include "recording/cupti/stopwatch.h"

typedef struct {
    Phases phases;
    Interval window;
    Stopwatch stopwatch;        // where that lies in another run
    GpuSummary gpus[MOST_GPUS]; // that of the first finding first, or else the busiest
    int gpu_count;
    Finding findings[MOST_FINDINGS]; // each GPU's in the order in which to make them
    int finding_count;
    AllTotals totals;
    RankRows ranks;
    // These are of the first GPU. In a job, the account is the whole job's.
    Account account;
    Remarks remarks;
    Assumption assumptions[ASSUMPTION_KINDS];
    int assumption_count;
    Activity activity;
    Picture picture;
    Timeline timeline; // all of a short program, and of a long one what lies around that pass
    Picture marks;     // for that timeline

    WhatIfs what_ifs;
    Error note; // what is missing or odd, as a list of clauses
} Explanation;

typedef struct {
    WindowChoice window;
    const WhatIfs *what_ifs; // or NULL
} ExplainOptions;

// This uses up the records, of which some must be timed work. The profile supplies the costs that
// the recording does not show.
Explanation *explain(Recording *recording, const Profile *profile, const TraceCosts *costs,
                     ExplainOptions options);
// It may be NULL.
void explanation_free(Explanation *explanation);
// NULL if it has no work.
const GpuSummary *gpu_numbered(const Explanation *explanation, int gpu);
// NULL for what is no job.
const RankRow *rank_on(const Explanation *explanation, int gpu);

// What makes an explanation unfit to be trusted. Every form of a report has these.
typedef struct {
    Error at[2]; // clauses
    int count;
} Warnings;

Warnings warnings_about(const Explanation *explanation);
