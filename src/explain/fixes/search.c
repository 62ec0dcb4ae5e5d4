// Finds the fixes that are worth making. Each is tried alone. Then all the rest are made on top of
// those that paid, which finds the ones that pay only together, and any that is not needed is taken
// back.
#include <string.h>

#include "base/alloc.h"
#include "explain/fixes/trials.h"

typedef struct {
    const Baseline *baseline;
    Excerpt quick;
    Step *steps;
    int count;
    StepSet chosen;
} Search;

static bool has(StepSet set, int step) {
    return (set & only_step(step)) != 0;
}

// Of the window. A saving within the replay's error proves nothing.
static double least_share(const Baseline *baseline) {
    return fmax(WORTH_NAMING, fmax(baseline->error, LEAST_SAVING_US) / baseline->time);
}

// The share of the time that is left.
static double left_with(const Search *search, StepSet set) {
    return time_with(&search->quick, search->steps, set) / search->quick.time;
}

static void try_alone(Search *search, Step step) {
    const Baseline *baseline = search->baseline;
    Edit edit = edit_with(baseline, &step);
    step.trust = step.form->trust == TRUST_SURE && edit.condition ? TRUST_ASKED : step.form->trust;
    step.trust = edit.is_a_guess ? TRUST_GUESS : step.trust;
    step.alone = edit.count > 0 ? baseline->time - replay(&edit.plan, &baseline->machine) : NAN;
    step.worth = fmax(0, step.alone);
    step.once = edit.count > 0 ? edit.once : NAN;
    SET_TEXT(step.refusal, "%s", edit.refusal);
    edit_close(&edit);
    if (search->count < MOST_STEPS_TRIED)
        search->steps[search->count++] = step;
}

// A form that is made at the call has a step for each recipe. Any other has one, if it has a
// recipe.
static void try_form(Search *search, const Fix *fix, const Form *form) {
    for (const Recipe *recipe = recipes; recipe->name; recipe++) {
        if (strcmp(recipe->form, form->name) != 0 ||
            !recipe_suits(recipe, &search->baseline->trace))
            continue;
        Selection selection = {.recipe = form->is_at_the_call ? recipe : NULL};
        try_alone(search, (Step){.fix = fix, .form = form, .selection = selection});
        if (!form->is_at_the_call)
            return;
    }
}

// The most trusted of them, and of those the one that saves most; or NONE.
static int safest_of(const Search *search, StepSet set) {
    int best = NONE;
    for (int i = 0; i < search->count; i++) {
        const Step *step = &search->steps[i];
        if (has(set, i) &&
            (best == NONE || step->trust < search->steps[best].trust ||
             (step->trust == search->steps[best].trust && step->worth > search->steps[best].worth)))
            best = i;
    }
    return best;
}

static bool pays_alone(const Baseline *baseline, const Step *step) {
    double doubt = step->trust == TRUST_GUESS ? PRICE_OF_DOUBT : 1;
    return step->alone > doubt * least_share(baseline) * baseline->time;
}

// Of one fix's steps that pay alone, each must also add as much to the safer ones.
static void choose_among_forms(Search *search, const Fix *fix) {
    double least = least_share(search->baseline);
    StepSet paying = 0;
    for (int i = 0; i < search->count; i++)
        if (search->steps[i].fix == fix && pays_alone(search->baseline, &search->steps[i]))
            paying |= only_step(i);
    StepSet taken = 0;
    for (int i = safest_of(search, paying); i != NONE; i = safest_of(search, paying)) {
        if (!taken || left_with(search, taken | only_step(i)) < left_with(search, taken) - least)
            taken |= only_step(i);
        paying &= ~only_step(i);
    }
    search->chosen |= taken;
}

// Leaves those of `added` that the others need. Where either of two would do, the less trusted
// goes.
static StepSet needed_of(const Search *search, StepSet others, StepSet added) {
    double left = left_with(search, others | added);
    for (int trust = TRUST_GUESS; trust >= TRUST_SURE; trust--)
        for (int i = search->count - 1; i >= 0; i--) {
            if (!has(added, i) || (int)search->steps[i].trust != trust)
                continue;
            double without = left_with(search, others | (added & ~only_step(i)));
            if (!(without > left + WORTH_NAMING)) {
                added &= ~only_step(i);
                left = without;
            }
        }
    return added;
}

// Among the steps that can be trusted so far.
static void add_those_that_pay_together(Search *search, Trust trust) {
    StepSet all = 0;
    double before = 1;
    for (int i = 0; i < search->count; i++) {
        all |= search->steps[i].trust <= trust ? only_step(i) : 0;
        if (has(search->chosen & all, i))
            before = fmin(before, 1 - search->steps[i].worth / search->baseline->time);
    }
    StepSet chosen = search->chosen & all;
    Plan plan = plan_with(&search->quick, search->steps, &all);
    plan_free(&plan);
    StepSet added = all & ~chosen ? needed_of(search, chosen, all & ~chosen) : 0;
    if (!added)
        return;
    double gain = fmin(before, left_with(search, chosen)) - left_with(search, chosen | added);
    if (!(gain > least_share(search->baseline)))
        return;
    for (int i = 0; i < search->count && !chosen; i++)
        if (has(added, i))
            search->steps[i].worth = gain * search->baseline->time;
    search->chosen |= added;
}

// The places at which a step makes its changes. None if there is but one, or too many.
static int places_of_step(const Search *search, const Step *step, uint64_t places[MOST_LEFT_OUT]) {
    Edit edit = edit_of(search->baseline, excerpt_plan(&search->quick), step);
    Ids found = {0};
    for (int i = 0; i < edit.count && edit.is_by_place && found.count <= MOST_LEFT_OUT; i++)
        ids_add(&found, place_key(edit.trace, edit.blamed[i]));
    int count = found.count > 1 && found.count <= MOST_LEFT_OUT ? found.count : 0;
    for (int i = 0; i < count; i++)
        places[i] = found.keys[i];
    ids_free(&found);
    edit_close(&edit);
    return count;
}

// A line whose change wins nothing, alone or with the other steps, need not be changed.
static void leave_out_places(Search *search, int index) {
    Step *step = &search->steps[index];
    uint64_t places[MOST_LEFT_OUT];
    int count = places_of_step(search, step, places);
    if (count == 0)
        return;
    double alone = left_with(search, only_step(index));
    double together = left_with(search, search->chosen);
    double slack = NEEDED * (1 - alone);
    Selection *selection = &step->selection;
    for (int i = 0; i < count && selection->left_out_count < count - 1; i++) {
        selection->left_out[selection->left_out_count++] = places[i];
        bool is_needless = left_with(search, only_step(index)) <= alone + slack &&
                           left_with(search, search->chosen) <= together + slack;
        selection->left_out_count -= !is_needless;
    }
}

// What the step adds to the other chosen ones, in the window.
static double added_by(const Search *search, int index) {
    return priced_time(search->baseline, search->steps, search->chosen & ~only_step(index)) -
           priced_time(search->baseline, search->steps, search->chosen);
}

// Only where the whole run was recorded can it be too short for that. What a step wins in the
// window, alone or with the others, it is taken to win on all the run's work.
static void require_repayment(Search *search, int index) {
    const Trace *trace = &search->baseline->trace;
    Step *step = &search->steps[index];
    double to_win = (1 + RUN_TO_RUN) * step->once * trace->share_of_run;
    if (trace->lacks.start || trace->lacks.end || !(to_win > fmax(0, step->alone)) ||
        added_by(search, index) > to_win)
        return;
    SET_TEXT(step->refusal, "it would cost %s once, which this run is too short to repay",
             about_time(step->once).text);
    search->chosen &= ~only_step(index);
}

// The search was on all of a step's places. If it was also on one rank alone, or with a stall taken
// out, the step must pay in the real window too.
static void price_again(Search *search, bool was_on_another_plan) {
    const Baseline *baseline = search->baseline;
    double time = priced_time(baseline, search->steps, 0);
    double least = least_share(baseline) * time;
    bool pay =
        !was_on_another_plan || time - priced_time(baseline, search->steps, search->chosen) > least;
    for (int i = search->count - 1; i >= 0; i--) {
        Step *step = &search->steps[i];
        if (!has(search->chosen, i) || !(was_on_another_plan || step->selection.left_out_count > 0))
            continue;
        step->alone = time - priced_time(baseline, search->steps, only_step(i));
        if (!pay ||
            (was_on_another_plan && step->alone < least && added_by(search, i) < NEEDED * time))
            search->chosen &= ~only_step(i);
    }
}

// A step goes before a less trusted one unless that saves so many times as much.
static double precedence(const Step *step) {
    return step->worth / pow(PRICE_OF_DOUBT, step->trust);
}

static void put_in_order(const Search *search, Trials *trials) {
    for (StepSet left = search->chosen; left && trials->count < MOST_STEPS_FOUND;) {
        int best = __builtin_ctzll(left);
        for (int i = best; i < search->count; i++)
            if (has(left, i) && precedence(&search->steps[i]) > precedence(&search->steps[best]))
                best = i;
        trials->found[trials->count++] = best;
        left &= ~only_step(best);
    }
}

// Sleeps that come in most passes, and that the loop would be quicker without, set its pace.
static double time_paced(const Baseline *baseline) {
    Edit edit = edit_open(baseline, plan_copy(&baseline->trace.plan));
    double sleeping = 0;
    int count = 0;
    for (int i = 0; i < edit.plan.op_count; i++) {
        const Op *op = &edit.plan.ops[i];
        if (!follows_cpu_work(op) || op->action == DO_QUERY ||
            host_time(&edit, i, HOST_LOADING | HOST_AWAITING_BATCH) > 0)
            continue;
        double time = take_host_time(&edit, i, HOST_ASLEEP);
        sleeping += time;
        count += time > 0;
    }
    bool is_paced = baseline->passes.count > 1 && 2 * count > baseline->passes.count &&
                    replay(&edit.plan, &baseline->machine) < (1 - PACED) * baseline->time;
    edit_close(&edit);
    return is_paced ? sleeping : 0;
}

static Search choose_steps(const Baseline *baseline, Step *steps) {
    Search search = {baseline, quick_excerpt(baseline), .steps = steps};
    for (const Fix *const *fix = fixes; *fix; fix++) {
        for (int i = 0; i < MOST_FORMS && (*fix)->forms[i].name; i++)
            try_form(&search, *fix, &(*fix)->forms[i]);
        choose_among_forms(&search, *fix);
    }
    // A way that keeps every value is looked for first, or one that does not would hide it.
    add_those_that_pay_together(&search, TRUST_ASKED);
    add_those_that_pay_together(&search, TRUST_LOSSY);
    for (int i = 0; i < search.count; i++)
        if (has(search.chosen, i))
            leave_out_places(&search, i);
    return search;
}

void search_fixes(const Baseline *baseline, Trials *trials) {
    if (!(baseline->time > 0) || has_lost_work(baseline->lost_work))
        return;
    trials->paced = time_paced(baseline);
    if (trials->paced > 0)
        return;
    Baseline usual = *baseline;
    bool has_stall = take_out_stall(&usual);
    Search search = choose_steps(&usual, trials->steps);
    if (has_stall)
        plan_free(&usual.trace.plan);
    search.baseline = search.quick.baseline = baseline;
    trials->step_count = search.count;
    price_again(&search, has_stall || baseline->job);
    for (int i = search.count - 1; i >= 0; i--)
        if (has(search.chosen, i))
            require_repayment(&search, i);
    put_in_order(&search, trials);
}
