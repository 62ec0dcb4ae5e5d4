// The fixes for a baseline, as steps that can be made one on top of another.
#pragma once

#include "explain/baseline.h"

#define HARMLESS \
    0.01 // a step that adds no more of the time is made, as it may let the next one win

// A part of the plan on which to try things.
typedef struct {
    const Baseline *baseline;
    int first, end;
    double time;    // its replay
    const Job *job; // if the steps are to be made on all its ranks; or NULL
} Excerpt;

Excerpt whole_excerpt(const Baseline *baseline);
// What a saving is for: the baseline's job, if it has one.
Excerpt pricing_excerpt(const Baseline *baseline);
// Of a long plan, its middle.
Excerpt quick_excerpt(const Baseline *baseline);
Plan excerpt_plan(const Excerpt *excerpt);

// The edit takes over the plan. It changes nothing for a framework whose users cannot make the fix.
Edit edit_of(const Baseline *baseline, Plan plan, const Step *step);
const char *advice_for(const Form *form, Framework framework);

// What captures or merges launches comes after the other steps, when the calls between have gone.
static inline bool comes_last(const Step *step) {
    return step->fix == FIX_GRAPH || step->fix == FIX_BATCH;
}

// The plan with the steps made in whatever order lets each apply. `made` gets a bit for each that
// did.
Plan plan_with(const Excerpt *excerpt, const Step *steps, int count, uint64_t *made);
void drop_step(Trials *trials, int index);
// Its time; NAN if none of them applies.
double time_with(const Excerpt *excerpt, const Step *steps, int count);
