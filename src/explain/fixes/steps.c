// Makes steps one on top of another, on a baseline or on every rank of its job, and replays them.
#include "base/alloc.h"
#include "explain/fixes/trials.h"
#include "explain/ranks/job.h"

enum { QUICK_OPERATIONS = 20000 };

Excerpt whole_excerpt(const Baseline *baseline) {
    return (Excerpt){
        .baseline = baseline, .end = baseline->trace.plan.op_count, .time = baseline->time};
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

Edit edit_of(const Baseline *baseline, Plan plan, const Step *step) {
    Edit edit = edit_open(baseline, plan);
    edit.selection = step->selection;
    step->form->change(&edit);
    if (edit.count > 0 && !recipe_for(step->form, &edit))
        edit.count = 0;
    return edit;
}

Edit edit_with(const Baseline *baseline, const Step *step) {
    return edit_of(baseline, plan_copy(&baseline->trace.plan), step);
}

// A form that does not apply may still have changed the plan that it was given.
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

Plan plan_with(const Excerpt *excerpt, const Step *steps, StepSet *set) {
    Plan plan = excerpt_plan(excerpt);
    for (int i = 0; i < MOST_STEPS_TRIED; i++)
        if ((*set & only_step(i)) && !make_step(excerpt->baseline, &plan, &steps[i]))
            *set &= ~only_step(i);
    return plan;
}

double time_with(const Excerpt *excerpt, const Step *steps, StepSet set) {
    Plan plan = plan_with(excerpt, steps, &set);
    double time = set ? replay(&plan, &excerpt->baseline->machine) : excerpt->time;
    plan_free(&plan);
    return time;
}

// On the ranks that are chosen, or with NULL on all. A fix that sets a variable sets it for all.
static double job_time_with(const Job *job, const Step *steps, StepSet set, const bool *chosen) {
    const Plan *whole = &job->whole->trace.plan;
    Plan joint = plan_slice(whole, 0, 0);
    for (int i = 0; i < job->count; i++) {
        Excerpt excerpt = whole_excerpt(&job->ranks[i]);
        StepSet made = !chosen || chosen[i] ? set : 0;
        Plan own = plan_with(&excerpt, steps, &made);
        plan_append(&joint, whole, &own);
        joint.startup = made ? own.startup : joint.startup;
        plan_free(&own);
    }
    double time = replay(&joint, &job->whole->machine);
    plan_free(&joint);
    return time;
}

double priced_time(const Baseline *baseline, const Step *steps, StepSet set) {
    const Job *job = baseline->job;
    if (!set)
        return job ? job->whole->time : baseline->time;
    Excerpt whole = whole_excerpt(baseline);
    return job ? job_time_with(job, steps, set, NULL) : time_with(&whole, steps, set);
}

// A rank that by itself takes longer than the mended job must be mended. If those alone win nearly
// as much, no other need be.
Label ranks_in_need(const Job *job, const Step *steps, StepSet set) {
    double mended = fmin(job->whole->time, job_time_with(job, steps, set, NULL));
    bool chosen[MOST_RANKS];
    int numbers[MOST_RANKS];
    int needy = 0;
    for (int i = 0; i < job->count; i++) {
        chosen[i] = job->ranks[i].time > (1 + RUN_TO_RUN) * mended;
        if (chosen[i])
            numbers[needy++] = job->whole->trace.ranks.at[i].number;
    }
    double slack = 2 * RUN_TO_RUN * (job->whole->time - mended);
    bool are_enough =
        needy > 0 && needy < job->count && job_time_with(job, steps, set, chosen) <= mended + slack;
    return are_enough ? ranks_text(numbers, needy) : label("every rank");
}
