#include "explain/fixes/steps.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "explain/ranks/job.h"

enum { QUICK_OPERATIONS = 20000 };

Excerpt whole_excerpt(const Baseline *baseline) {
    return (Excerpt){
        .baseline = baseline, .end = baseline->trace.plan.op_count, .time = baseline->time};
}

Excerpt pricing_excerpt(const Baseline *baseline) {
    Excerpt excerpt = whole_excerpt(baseline);
    excerpt.job = baseline->job;
    excerpt.time = excerpt.job ? excerpt.job->whole->time : excerpt.time;
    return excerpt;
}

Excerpt quick_excerpt(const Baseline *baseline) {
    Excerpt excerpt = whole_excerpt(baseline);
    if (excerpt.end <= QUICK_OPERATIONS)
        return excerpt;
    excerpt.first = (excerpt.end - QUICK_OPERATIONS) / 2;
    excerpt.end = excerpt.first + QUICK_OPERATIONS;
    Plan plan = excerpt_plan(&excerpt);
    excerpt.time = replay(&plan, &baseline->machine);
    plan_free(&plan);
    return excerpt;
}

Plan excerpt_plan(const Excerpt *excerpt) {
    const Plan *whole = &excerpt->baseline->trace.plan;
    return excerpt->end - excerpt->first == whole->op_count
               ? plan_copy(whole)
               : plan_slice(whole, excerpt->first, excerpt->end);
}

const char *advice_for(const Form *form, Framework framework) {
    return form->advice_in[framework] ? form->advice_in[framework] : form->advice;
}

Edit edit_of(const Baseline *baseline, Plan plan, const Step *step) {
    const Trace *trace = &baseline->trace;
    Edit edit = {.plan = plan,
                 .profile = &baseline->machine.profile,
                 .trace = trace,
                 .passes = &baseline->passes,
                 .selection = step->selection,
                 .has_page_faults = intervals_within(trace->page_faults, trace->page_fault_count,
                                                     baseline->window) > 0};
    edit_open(&edit);
    step->form->edit(&edit);
    return edit;
}

Edit edit_with(const Baseline *baseline, const Step *step) {
    return edit_of(baseline, plan_copy(&baseline->trace.plan), step);
}

// Waits are taken out once the calls that they guard have gone.
static int turn_of(const Step *step) {
    return comes_last(step) ? 2 + (step->fix == FIX_GRAPH) : step->fix == FIX_ASYNC;
}

// A fix that does not apply may still have changed the plan that it was given.
static bool make_step(const Baseline *baseline, Plan *plan, const Step *step) {
    Edit edit = edit_of(baseline, plan_copy(plan), step);
    bool applies = edit.count > 0;
    if (applies) {
        Plan before = *plan;
        *plan = edit.plan;
        edit.plan = before;
    }
    edit_close(&edit);
    return applies;
}

// A step can apply once a later one has been made, so the first two turns come twice.
Plan plan_with(const Excerpt *excerpt, const Step *steps, int count, uint64_t *made) {
    static const int turns[] = {0, 1, 0, 1, 2, 3};
    Plan plan = excerpt_plan(excerpt);
    *made = 0;
    for (int turn = 0; turn < COUNT_OF(turns); turn++)
        for (int i = 0; i < count && (turn / 2 != 1 || *made); i++)
            if (turn_of(&steps[i]) == turns[turn] && !(*made >> i & 1) &&
                make_step(excerpt->baseline, &plan, &steps[i]))
                *made |= UINT64_C(1) << i;
    return plan;
}

void drop_step(Trials *trials, int index) {
    size_t later = (size_t)(--trials->count - index);
    memmove(&trials->steps[index], &trials->steps[index + 1], later * sizeof *trials->steps);
}

double time_with(const Excerpt *excerpt, const Step *steps, int count) {
    if (excerpt->job)
        return job_time_with(excerpt->job, steps, count, NULL);
    uint64_t made = 0;
    Plan plan = plan_with(excerpt, steps, count, &made);
    double time = made ? replay(&plan, &excerpt->baseline->machine) : NAN;
    plan_free(&plan);
    return time;
}
