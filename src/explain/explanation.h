// What a recording says of its program: where the time went, and what each fix would win.
#pragma once

#include "explain/account/account.h"
#include "explain/account/what_if.h"
#include "explain/activity.h"
#include "explain/advice.h"
#include "explain/loops/phases.h"
#include "explain/loops/window.h"
#include "explain/picture/picture.h"
#include "explain/ranks/rank_rows.h"
#include "explain/totals.h"
#include "recording/costs.h"
#include "recording/cupti/stopwatch.h"

// A fix that saves enough to be worth making. Savings are predicted, for a run with no tracer.
typedef struct {
    FixId fix; // NONE in a folder of format 1, which has only `lost`
    Limit limit;
    Detail detail;
    double lost, saves; // the same, under their older and their newer name
    double low, high;
    int device, process;
    int count;     // of the operations that the fix changes
    double proved; // the saving that was measured, or NAN
    double once;   // what it costs once, or NAN
    double after;  // the window with this fix and those before it
    int is_sure;   // 1 or 0; NONE in a folder of an earlier release
    char title[64];
    char evidence[512];
    char calls[256];   // the costliest few
    char kernels[512]; // likewise
    char advice[960];
    char condition[480], check[320]; // for a question
    // The costliest of the places that the fix changes.
    char range[256];
    char file[256];
    int line;       // or NONE
    int is_opening; // 1 if that is only the first line of the function
    char caller[256];
    char source[256]; // the line's text
    char other_lines[512];
    char library_file[256]; // the costliest line of a library's below that one
    int library_line;
    char ranks[48]; // in a job, those that need it: "rank 1" or "every rank"
} Finding;

enum { MOST_FINDINGS = 256 };

typedef enum { REMARK_TRIED, REMARK_HINT, REMARK_SLOWED, REMARK_KINDS } RemarkKind;
extern const char *const remark_names[];

// What is no finding, and still worth saying.
typedef struct {
    RemarkKind kind;
    double time; // of the account's rows that it is about
    char text[640];
} Remark;

enum { MOST_REMARKS = 8 };

// What the recording does not show, and had to be guessed.
typedef enum {
    ASSUMED_GAPS,
    ASSUMED_HAND_OVERS,
    ASSUMED_NO_WAITS,
    ASSUMPTION_KINDS
} AssumptionKind;
extern const char *const assumption_names[];

typedef struct {
    AssumptionKind kind;
    int count;
    double time; // the host's, that another guess would count otherwise; or NAN
} Assumption;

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
    Remark remarks[MOST_REMARKS];
    int remark_count;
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
