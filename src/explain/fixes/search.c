// Finds the fixes that are worth making. Each is tried alone. Then all the rest are made on top of
// those that paid, which finds the ones that pay only together, and any that is not needed is taken
// back.
#include <string.h>

#include "base/alloc.h"
#include "explain/fixes/fixes.h"
#include "explain/fixes/steps.h"

#define NEEDED 0.02 // of the time: what a step or a place must add to the others
#define TOGETHER 2  // times the least saving: what steps that each fail alone must win together
#define PACED 0.1   // of the time: what sleeps must take to set the pace
enum { MOST_TRIED = FIX_COUNT * MOST_FORMS };

typedef struct {
    Step at[MOST_TRIED];
    int count;
} Steps;

static void take_out(Steps *steps, int index) {
    memmove(&steps->at[index], &steps->at[index + 1],
            (size_t)(--steps->count - index) * sizeof *steps->at);
}

// A saving within the replay's error proves nothing.
static double least_saving(const Baseline *baseline) {
    return fmax(fmax(WORTH_NAMING * baseline->time, baseline->error), LEAST_SAVING_US);
}

static void try_alone(const Baseline *baseline, Step *step, Trials *trials) {
    Edit edit = edit_with(baseline, step);
    step->trust = trust_of(step->form, &edit);
    step->alone = edit.count > 0 ? baseline->time - replay(&edit.plan, &baseline->machine) : NAN;
    step->worth = step->alone;
    step->once = edit.count > 0 ? edit.once : NAN;
    step->has_blockers = edit.has_blockers;
    trials->best[step->fix] = fmax(trials->best[step->fix], step->alone);
    if (*edit.refusal)
        SET_TEXT(trials->refusals[step->fix], "%s", edit.refusal);
    edit_close(&edit);
}

// Of a fix's forms that pay, each must win clearly more than any that can be trusted further.
static void choose_forms(const Baseline *baseline, const Steps *tried, Steps *chosen) {
    double to_beat = least_saving(baseline);
    for (Trust trust = TRUST_SURE; trust <= TRUST_GUESS; trust++) {
        const Step *best = NULL;
        for (const Step *step = tried->at; step < tried->at + tried->count; step++)
            if (step->trust == trust &&
                step->alone > (best ? best->alone + NEEDED * baseline->time : to_beat))
                best = step;
        if (best) {
            chosen->at[chosen->count++] = *best;
            to_beat = best->alone + least_saving(baseline);
        }
    }
}

static void try_each(const Baseline *baseline, Trials *trials, Steps *chosen, Steps *others) {
    for (FixId id = 0; id < FIX_COUNT; id++) {
        Steps *tried = NEW(Steps, 1);
        for (const Form *form = fixes[id].forms; form < fixes[id].forms + MOST_FORMS && form->edit;
             form++) {
            if (!*advice_for(form, baseline->trace.framework))
                continue;
            Step *step = &tried->at[tried->count++];
            *step = (Step){.fix = id, .form = form};
            try_alone(baseline, step, trials);
        }
        choose_forms(baseline, tried, chosen);
        for (const Step *step = tried->at; step < tried->at + tried->count; step++) {
            bool is_taken = step->trust == TRUST_GUESS || step->alone > least_saving(baseline);
            if (!is_taken)
                others->at[others->count++] = *step;
        }
        free(tried);
    }
}

// With the steps that do no harm.
static double best_time(const Excerpt *excerpt, const Steps *steps, Steps *kept) {
    double time = excerpt->time;
    for (int i = 0; i < steps->count && kept->count < MOST_TRIED; i++) {
        kept->at[kept->count] = steps->at[i];
        double after = time_with(excerpt, kept->at, kept->count + 1);
        if (after < time + HARMLESS * excerpt->time) {
            kept->count++;
            time = after;
        }
    }
    return time;
}

// Leaves those of the others that apply on top of the rest.
static void drop_idle(const Excerpt *excerpt, Steps *all, int first_other) {
    uint64_t made = 0;
    Plan plan = plan_with(excerpt, all->at, all->count, &made);
    plan_free(&plan);
    for (int i = all->count - 1; i >= first_other; i--)
        if (!(made >> i & 1))
            take_out(all, i);
}

// The least trusted go first, where either of two would do.
static double drop_needless(const Excerpt *excerpt, Steps *all, int first_other) {
    double time = time_with(excerpt, all->at, all->count);
    Steps *fewer = NEW(Steps, 1);
    for (int trust = TRUST_LOSSY; trust >= TRUST_SURE; trust--)
        for (int i = all->count - 1; i >= first_other; i--) {
            if ((int)all->at[i].trust != trust)
                continue;
            *fewer = *all;
            take_out(fewer, i);
            double without = fmin(time_with(excerpt, fewer->at, fewer->count),
                                  fewer->count ? INFINITY : excerpt->time);
            if (!(without > time + NEEDED * excerpt->time)) {
                *all = *fewer;
                time = without;
            }
        }
    free(fewer);
    return time;
}

// Which steps take part in a round of the search.
typedef struct {
    Trust trust;
    bool before_capture; // a graph of each stretch between waits would hide what those waits cost
} Round;

static bool takes_part(const Step *step, Round round) {
    return step->trust <= round.trust && !(round.before_capture && comes_last(step));
}

static Steps *steps_in(const Steps *steps, Round round) {
    Steps *some = NEW(Steps, 1);
    for (const Step *step = steps->at; step < steps->at + steps->count; step++)
        if (takes_part(step, round))
            some->at[some->count++] = *step;
    return some;
}

static void choose(Steps *chosen, Steps *others, Step step, double gain) {
    for (int i = others->count - 1; i >= 0; i--)
        if (others->at[i].form == step.form)
            take_out(others, i);
    step.worth = gain;
    chosen->at[chosen->count++] = step;
}

static void add_those_that_pay_together(const Excerpt *excerpt, Steps *chosen, Steps *others,
                                        Round round) {
    Steps *all = NEW(Steps, 1);
    Steps *some = steps_in(chosen, round);
    double before = best_time(excerpt, some, all);
    int first_other = all->count;
    for (int i = 0; i < others->count && all->count < 64; i++)
        if (takes_part(&others->at[i], round))
            all->at[all->count++] = others->at[i];
    drop_idle(excerpt, all, first_other);
    double after = all->count > first_other ? drop_needless(excerpt, all, first_other) : before;
    double gain = (before - after) / excerpt->time * excerpt->baseline->time;
    double least = (first_other == 0 ? TOGETHER : 1) * least_saving(excerpt->baseline);
    for (int i = first_other; i < all->count && gain > least; i++)
        choose(chosen, others, all->at[i], first_other == 0 ? gain : all->at[i].alone);
    free(all);
    free(some);
}

// The places at which a step makes its changes. None if there is but one, or too many.
static int places_of_step(const Excerpt *excerpt, const Step *step,
                          uint64_t places[MOST_LEFT_OUT]) {
    Edit edit = edit_of(excerpt->baseline, excerpt_plan(excerpt), step);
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
static void leave_out_places(const Excerpt *excerpt, Steps *steps, Step *step) {
    uint64_t places[MOST_LEFT_OUT];
    int count = places_of_step(excerpt, step, places);
    if (count == 0)
        return;
    double alone = time_with(excerpt, step, 1);
    double together = steps->count > 1 ? time_with(excerpt, steps->at, steps->count) : alone;
    double slack = NEEDED * (excerpt->time - alone);
    Selection *selection = &step->selection;
    for (int i = 0; i < count && selection->left_out_count < count - 1; i++) {
        selection->left_out[selection->left_out_count++] = places[i];
        bool is_needless =
            time_with(excerpt, step, 1) <= alone + slack &&
            (steps->count == 1 || time_with(excerpt, steps->at, steps->count) <= together + slack);
        selection->left_out_count -= !is_needless;
    }
}

static bool has_blockers(const Steps *steps) {
    for (int i = 0; i < steps->count; i++)
        if (steps->at[i].has_blockers)
            return true;
    return false;
}

static bool unblocks(const Step *step, const Step *other) {
    return other->has_blockers && (step->fix == FIX_ASYNC || step->fix == FIX_PIN);
}

static bool goes_before(const Step *a, const Step *b) {
    if (a->trust == b->trust)
        return a->worth > b->worth;
    const Step *surer = a->trust < b->trust ? a : b;
    const Step *other = surer == a ? b : a;
    return (2 * surer->worth >= other->worth || other->trust == TRUST_GUESS) == (surer == a);
}

// The first is the one that no other goes before, or failing that the most trusted. But what
// removes its blockers comes before it.
static void put_in_order(Steps *steps) {
    for (int next = 0; next < steps->count; next++) {
        int best = next;
        for (int round = TRUST_SURE; round <= TRUST_GUESS; round++)
            for (int i = next; i < steps->count; i++)
                if (i != best && goes_before(&steps->at[i], &steps->at[best]) &&
                    (round == TRUST_SURE || steps->at[i].trust <= steps->at[best].trust))
                    best = i;
        for (int i = next; i < steps->count; i++)
            best = unblocks(&steps->at[i], &steps->at[best]) ? i : best;
        Step step = steps->at[best];
        memmove(&steps->at[next + 1], &steps->at[next], (size_t)(best - next) * sizeof step);
        steps->at[next] = step;
    }
}

// With the steps that can be trusted so far, but for the one left out, which may be NONE.
static double time_without(const Excerpt *excerpt, const Steps *all, Trust trust, int left_out) {
    Step steps[MOST_STEPS_FOUND];
    int count = 0;
    for (int i = 0; i < all->count; i++)
        if (i != left_out && all->at[i].trust <= trust)
            steps[count++] = all->at[i];
    return fmin(excerpt->time, time_with(excerpt, steps, count));
}

// A step that saves next to nothing alone must add to the others, or to those that lose no value.
static bool is_worth_a_finding(const Excerpt *excerpt, const Steps *all, int index) {
    if (all->at[index].alone >= WORTH_NAMING * excerpt->baseline->time)
        return true;
    for (Trust trust = TRUST_ASKED; trust <= TRUST_GUESS; trust++)
        if (time_without(excerpt, all, trust, index) >
            time_without(excerpt, all, trust, NONE) + HARMLESS * excerpt->time)
            return true;
    return false;
}

// Only where the whole run was recorded can it be too short for that. What a step wins in the
// window, alone or with the others, it is taken to win on all the run's work.
static bool repays_its_cost(const Excerpt *excerpt, const Steps *all, int index) {
    const Baseline *baseline = excerpt->baseline;
    const Step *step = &all->at[index];
    double to_win = (1 + RUN_TO_RUN) * step->once * baseline->trace.share_of_run;
    if (baseline->trace.lacks.start || baseline->trace.lacks.end || !(to_win > step->alone))
        return true;
    double added = time_without(excerpt, all, TRUST_GUESS, index) -
                   time_without(excerpt, all, TRUST_GUESS, NONE);
    return added / excerpt->time * baseline->time > to_win;
}

static void drop_the_worthless(const Excerpt *excerpt, Steps *chosen, Trials *trials) {
    for (int i = chosen->count - 1; i >= 0; i--) {
        const Step *step = &chosen->at[i];
        bool repays = repays_its_cost(excerpt, chosen, i);
        if (!repays)
            SET_TEXT(trials->refusals[step->fix],
                     "it is predicted to cost %s once, which this run is too short to repay",
                     about_time(step->once).text);
        if (!repays || !is_worth_a_finding(excerpt, chosen, i))
            take_out(chosen, i);
    }
}

// Sleeps that come in most passes, and that the loop would be quicker without, set its pace.
static double time_paced(const Baseline *baseline) {
    Edit edit = {.plan = plan_copy(&baseline->trace.plan), .trace = &baseline->trace};
    double sleeping = 0;
    int count = 0;
    for (int i = 0; i < edit.plan.op_count && baseline->trace.scope_count > 0; i++) {
        Op *op = &edit.plan.ops[i];
        double time = follows_cpu_work(op) && op->action != DO_QUERY && !follows_loading(&edit, i)
                          ? time_titled(&edit, i, ASLEEP)
                          : 0;
        add_own_work(op, (float)-time);
        sleeping += time;
        count += time > 0;
    }
    bool is_paced = baseline->passes.count > 1 && 2 * count > baseline->passes.count &&
                    replay(&edit.plan, &baseline->machine) < (1 - PACED) * baseline->time;
    edit_close(&edit);
    return is_paced ? sleeping : 0;
}

void search_fixes(const Baseline *baseline, Trials *trials) {
    for (FixId id = 0; id < FIX_COUNT; id++)
        trials->best[id] = NAN;
    if (!(baseline->time > 0) || has_lost_work(baseline->lost_work))
        return;
    trials->paced = time_paced(baseline);
    if (trials->paced > 0)
        return;
    Steps *chosen = NEW(Steps, 1);
    Steps *others = NEW(Steps, 1);
    try_each(baseline, trials, chosen, others);
    for (Step *step = others->at; step < others->at + others->count; step++)
        step->alone = fmax(0, step->alone);
    Excerpt quick = quick_excerpt(baseline);
    put_in_order(chosen);
    // A way that keeps every value is looked for first, or one that does not would hide it.
    add_those_that_pay_together(&quick, chosen, others, (Round){.trust = TRUST_ASKED});
    if (has_blockers(chosen))
        add_those_that_pay_together(&quick, chosen, others,
                                    (Round){.trust = TRUST_LOSSY, .before_capture = true});
    add_those_that_pay_together(&quick, chosen, others, (Round){.trust = TRUST_LOSSY});
    put_in_order(chosen);
    chosen->count = chosen->count < MOST_STEPS_FOUND ? chosen->count : MOST_STEPS_FOUND;
    for (int i = 0; i < chosen->count; i++)
        leave_out_places(&quick, chosen, &chosen->at[i]);
    drop_the_worthless(&quick, chosen, trials);
    trials->count = chosen->count;
    memcpy(trials->steps, chosen->at, (size_t)chosen->count * sizeof *chosen->at);
    free(chosen);
    free(others);
}
