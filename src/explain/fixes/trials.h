// Trying the fixes on a baseline. steps.c makes them one on top of another, search.c chooses those
// that are worth making, and findings.c describes each.
#pragma once

#include "explain/fixes/finding.h"
#include "explain/fixes/fix.h"
#include "explain/lengths/baseline.h"

// One form of a fix, at some places.
typedef struct {
    const Fix *fix;
    const Form *form;
    Selection selection;
    Trust trust;
    double alone; // what it saves by itself, or NAN if it does not apply so
    double worth; // that, or what it saves with the others without which it saves nothing
    double once;  // what it costs once, or NAN
    char refusal[sizeof((Edit){0}).refusal];
} Step;

typedef uint64_t StepSet; // a bit for each
enum { MOST_STEPS_TRIED = 64, MOST_STEPS_FOUND = 12 };

static inline StepSet only_step(int index) {
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): no more steps are tried
    return UINT64_C(1) << index;
}

typedef struct {
    Step steps[MOST_STEPS_TRIED]; // in the order in which they are made on one plan
    int step_count;
    // The findings, in the order in which the user is to make them.
    int found[MOST_STEPS_FOUND]; // each one's step
    Finding findings[MOST_STEPS_FOUND];
    int count;
    double together, surely; // what they all save, and the sure ones
    double floor;            // the time that the kernels alone then need
    int typical;             // an operation that the first finding changes
    double paced;            // the time in sleeps that set the loop's pace, or 0
} Trials;

static inline const Step *step_of_finding(const Trials *trials, int index) {
    return &trials->steps[trials->found[index]];
}

// A part of the plan on which to try things.
typedef struct {
    const Baseline *baseline;
    int first, end;
    double time; // its replay
} Excerpt;

// steps.c
Excerpt whole_excerpt(const Baseline *baseline);
// Of a long plan, its middle.
Excerpt quick_excerpt(const Baseline *baseline);
Plan excerpt_plan(const Excerpt *excerpt);
// The edit takes over the plan. Close it.
Edit edit_of(const Baseline *baseline, Plan plan, const Step *step);
// The same for the baseline's own plan.
Edit edit_with(const Baseline *baseline, const Step *step);
// Takes out of the set the steps that did not apply.
Plan plan_with(const Excerpt *excerpt, const Step *steps, StepSet *set);
double time_with(const Excerpt *excerpt, const Step *steps, StepSet set);
// The time that a saving is for: the baseline's, or for a rank the whole job's.
double priced_time(const Baseline *baseline, const Step *steps, StepSet set);
// In a job, the ranks that need these steps: "rank 1" or "every rank".
Label ranks_in_need(const Job *job, const Step *steps, StepSet set);

// stall.c: cuts the one call that took far longer than its like down to the next longest. If there
// is one, the baseline gets a plan of its own, which the caller frees.
bool take_out_stall(Baseline *baseline);
// search.c: fills in the steps, and which of them are findings.
void search_fixes(const Baseline *baseline, Trials *trials);
// findings.c: does that, and describes each finding.
void try_fixes(const Baseline *baseline, Trials *trials);
// culprits.c: names the calls, kernels and lines behind what an edit changed.
void name_culprits(const Edit *edit, Finding *finding);
// remarks.c: what is worth saying of the account's large rows besides the findings.
void make_remarks(const Baseline *baseline, const Trials *trials, Remarks *remarks);
