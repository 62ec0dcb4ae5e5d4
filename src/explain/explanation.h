// What a recording says of its program: where the time went, and what each fix would win.
#pragma once

#include "explain/activity.h"
#include "fixes/fix.h"
#include "trace/costs.h"

// A fix that saves enough to be worth making. Savings are predicted, for a run with no tracer.
typedef struct {
    FixId fix; // NONE in a folder of format 1, which has only `lost`
    Limit limit;
    Detail detail;
    double lost, saves; // the same, under their older and their newer name
    double low, high;
    int device, process;
    int count; // of the operations that the fix changes
    char title[64];
    char evidence[512];
    char calls[256];   // the costliest few
    char kernels[512]; // likewise
    char advice[320];
    char condition[256];
} Finding;

enum { MOST_FINDINGS = 32 };

typedef struct {
    Interval window;
    double loading;      // the part of start-up that went to loading kernels
    double page_faults;  // the time for which kernels waited for managed memory
    double ideal;        // the longest chain of work that streams and events keep in order
    double replay_error; // in percent of the window
    double untraced;     // the window's time with no tracer, as predicted
    double all_fixes;    // what the findings' fixes save together
    double focus;        // a time at which the first finding shows
    Activity activity;
    Finding findings[MOST_FINDINGS]; // the largest saving first
    int finding_count;
    Verdict verdict;
    Timeline timeline; // all of a short program, and of a long one what lies around the focus
} Explanation;

// This uses up the records, of which some must be timed work. The profile supplies the
// costs that the recording does not show. Free the explanation's timeline.
void explain(Recording *recording, const Profile *profile, const TraceCosts *costs,
             Explanation *explanation);
