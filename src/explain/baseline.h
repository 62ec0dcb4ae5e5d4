// A part of a recorded program, ready to be edited and replayed. Only src/explain includes this.
#pragma once

#include "explain/explanation.h"
#include "explain/loops/passes.h"
#include "explain/ranks/spending.h"
#include "model/simulate.h"

typedef struct Job Job;

typedef struct {
    Trace trace;     // narrowed to the window, and with the tracer's cost taken out of its plan
    Machine machine; // likewise
    Interval window;
    Passes passes;
    double time;   // its replay
    Legs path;     // of that
    double traced; // the replay with that cost left in
    double error;  // how far that is from the recorded time
    double kept;   // the delays that it keeps from the recording
    LostWork lost_work;
    double tracing; // what the tracer added to a launch
    double longest_dispatch;
    Assumption assumed[ASSUMPTION_KINDS];
    const Job
        *job; // for one of its ranks, which is then replayed as if it never waited for another
} Baseline;

// One form of a fix, at some places.
typedef struct {
    FixId fix;
    const Form *form;
    Selection selection;
    Trust trust;
    double alone; // what it saves by itself
    double worth; // or with the others without which it saves nothing
    double once;  // what it costs once, or NAN
    bool has_blockers;
} Step;

enum { MOST_STEPS_FOUND = 12 };

// What trying the fixes on a part came to.
typedef struct {
    Step steps[MOST_STEPS_FOUND]; // in the order in which to make them
    Finding findings[MOST_STEPS_FOUND];
    int count;
    double together, surely; // what they all save, and the sure ones
    double floor;            // the time that the kernels alone then need
    int typical;             // an operation that the first finding changes
    // By fix: the most that a form saved alone, or NAN; and why it could not be made, or nothing.
    double best[FIX_COUNT];
    char refusals[FIX_COUNT][sizeof((Edit){0}).refusal];
    double paced; // the time in sleeps that set the loop's pace, or 0
} Trials;

// baseline.c: works out the lengths in the trace. The baseline borrows that, and takes the passes.
Baseline baseline_of(Trace part, Interval window, Passes passes, const Profile *profile,
                     const TraceCosts *costs);
void baseline_free(Baseline *baseline);
// repeats.c: notes in each launch how it compares with the same one a pass earlier, and in each
// download whether it steers.
void note_repeats(Trace *trace, const Passes *passes);
// account.c
void account_for(const Baseline *baseline, const Places *places, Spending *spending,
                 Account *account);
// what_if.c: a question that matches nothing keeps any answer that it has.
void answer(const Baseline *baseline, const Places *places, int device, WhatIf *asked);
// search.c: fills in the steps, and what was tried.
void search_fixes(const Baseline *baseline, Trials *trials);
// findings.c: does that, and describes each step.
void try_fixes(const Baseline *baseline, Trials *trials);
// steps.c: the baseline's plan with a step made. Close the edit.
Edit edit_with(const Baseline *baseline, const Step *step);
// libraries.c: gives the finding what the libraries that made the edit's calls have for this form.
// Gives whether that is all the advice that is needed.
bool add_library_advice(const Form *form, const Edit *edit, Finding *finding);
// remarks.c: what was tried for the account's large rows in vain, and hints from its kernels'
// names.
void make_remarks(const Baseline *baseline, const Trials *trials, Explanation *explanation);
// culprits.c: names the calls, kernels and lines behind what an edit changed.
void name_culprits(const Edit *edit, Finding *finding);
// gaps.c: adds to the recording's note.
void note_gaps(Recording *recording, const Trace *trace);
// Likewise, but for the whole trace, before it is narrowed.
void note_lost_kernels(Recording *recording, const Trace *trace);
// The trace must have its calls' lengths.
LostWork lost_work_in(const Trace *trace, Interval window);
// limits.c: the verdict, from the findings or else from a limit that no fix removes.
Verdict find_limit(const Baseline *baseline, const Trials *trials);
// picture.c: one pass as it ran, and with the first finding's fix. Gives that pass's time.
Interval draw_pass(const Baseline *baseline, const Trials *trials, Picture *picture);
// marks.c: the ranges and the findings' calls within a stretch of time.
void find_marks(const Baseline *baseline, const Trials *trials, Interval stretch, Picture *marks);
// neighbours.c: gives whether there is one to tell of.
bool find_slowed_kernel(const Baseline *baseline, Remark *remark);
