// Describes each step that the search found: what it saves, alone and after the others, how sure
// that is, and what to do.
#include "base/alloc.h"
#include "explain/fixes/trials.h"
#include "explain/ranks/job.h"

// What a saving rests on, besides the recording.
typedef struct {
    double dispatch; // against the usual length, of a gap that is half taken for dispatch
    double cost;     // of the calls that the edit adds, and of the link's time
} Doubt;

static Machine doubted_machine(const Baseline *baseline, double doubt) {
    Machine machine = baseline->machine;
    Profile *profile = &machine.profile;
    double *assumed[] = {&profile->host.copy, &profile->host.graph, &profile->host.graph_copy,
                         &profile->queue.notice, &machine.delays.of[DELAY_NODE_GAP]};
    for (int i = 0; i < COUNT_OF(assumed); i++)
        *assumed[i] *= 1 + doubt * COST_DOUBT;
    profile->copy.up *= 1 - doubt * LINK_DOUBT;
    profile->copy.down *= 1 - doubt * LINK_DOUBT;
    return machine;
}

static double share_saved(const Excerpt *excerpt, const Step *step, Doubt doubt) {
    const Baseline *baseline = excerpt->baseline;
    Plan plan = excerpt_plan(excerpt);
    for (Op *op = plan.ops; op < plan.ops + plan.op_count && doubt.dispatch != 1; op++)
        op->recorded.own_work = own_work_in(gap_before(&baseline->trace, op->origin),
                                            doubt.dispatch * baseline->longest_dispatch);
    Machine machine = doubted_machine(baseline, doubt.cost);
    double before = replay(&plan, &machine);
    Step doubted = *step;
    doubted.selection.assumes_least = doubt.dispatch < 1;
    Edit edit = edit_of(baseline, plan, &doubted);
    double after = edit.count > 0 ? replay(&edit.plan, &machine) : before;
    edit_close(&edit);
    return 1 - after / before;
}

// With nothing but the kernels, each in its stream.
static double kernels_alone(const Excerpt *excerpt, const Step *steps, StepSet set) {
    Plan plan = plan_with(excerpt, steps, &set);
    for (Op *op = plan.ops; op < plan.ops + plan.op_count; op++) {
        if (op->action != DO_KERNEL && !actions[op->action].marker && op->action != DO_EVENT)
            op->recorded.duration = 0;
        op->recorded = (Recorded){.duration = op->recorded.duration};
    }
    Machine machine = excerpt->baseline->machine;
    machine.delays = (Delays){0};
    double time = replay(&plan, &machine);
    plan_free(&plan);
    return time / excerpt->time * excerpt->baseline->time;
}

// The fix is made again with each assumption moved either way. The range is wider by the replay's
// own error, by the saving's share of the tracer's cost, and because no two runs are alike. It
// never saves more than the kernels leave.
static void find_range(const Baseline *baseline, const Step *step, Finding *finding) {
    static const Doubt doubts[] = {{.dispatch = 1, .cost = 1},
                                   {.dispatch = 1, .cost = -1},
                                   {.dispatch = 0.5},
                                   {.dispatch = 2}};
    Excerpt excerpt = quick_excerpt(baseline);
    double usual = share_saved(&excerpt, step, (Doubt){.dispatch = 1});
    double less = 0;
    double more = 0;
    for (const Doubt *doubt = doubts; doubt < doubts + COUNT_OF(doubts); doubt++) {
        if (doubt->dispatch > 1 && baseline->assumed[ASSUMED_GAPS].count == 0)
            continue;
        double change = (share_saved(&excerpt, step, *doubt) - usual) * baseline->time;
        less = fmin(less, change);
        more = fmax(more, change);
    }
    double margin = baseline->error + RUN_TO_RUN * finding->saves +
                    finding->saves * fabs(baseline->traced / baseline->time - 1);
    finding->low = fmax(0, finding->saves + less - margin);
    double most = priced_time(baseline, step, 0) - kernels_alone(&excerpt, step, only_step(0));
    finding->high = fmax(finding->saves, fmin(finding->saves + more + margin, most));
}

static const char *either(const char *first, const char *second) {
    return first ? first : second;
}

static void advise(const Form *form, const Edit *edit, Finding *finding) {
    const Recipe *recipe = recipe_for(form, edit);
    SET_TEXT(finding->title, "%s", form->title);
    SET_TEXT(finding->evidence, "%s", edit->evidence);
    SET_TEXT(finding->recipe, "%s", recipe->name);
    SET_TEXT(finding->advice, "%s", recipe->advice);
    const char *condition = either(recipe->condition, either(edit->condition, form->condition));
    finding->is_sure = condition == NULL;
    if (finding->is_sure)
        return;
    SET_TEXT(finding->condition, "%s", condition);
    SET_TEXT(finding->check, "%s%s%s", either(recipe->check, form->check), edit->seen ? " " : "",
             either(edit->seen, ""));
}

// The steps of the first so many findings.
static StepSet steps_found(const Trials *trials, int count) {
    StepSet set = 0;
    for (int i = 0; i < count; i++)
        set |= only_step(trials->found[i]);
    return set;
}

// A step that pays only with others is described as it is made on top of them.
static Edit edit_among(const Baseline *baseline, const Trials *trials, int index) {
    const Step *step = &trials->steps[index];
    StepSet before = steps_found(trials, trials->count) & (only_step(index) - 1);
    if (step->alone >= WORTH_NAMING * baseline->time)
        before = 0;
    Excerpt whole = whole_excerpt(baseline);
    return edit_of(baseline, plan_with(&whole, trials->steps, &before), step);
}

// False for one that turns out to change nothing.
static bool describe(const Baseline *baseline, Trials *trials, int index) {
    const Trace *trace = &baseline->trace;
    const Step *step = step_of_finding(trials, index);
    Edit edit = edit_among(baseline, trials, trials->found[index]);
    bool applies = edit.count > 0;
    if (applies) {
        int typical = edit.blamed[edit.count / 2];
        const Stream *stream = stream_of(&trace->plan, &trace->plan.ops[typical]);
        Finding *finding = &trials->findings[index];
        *finding = (Finding){.limit = step->form->limit,
                             .detail = step->form->detail,
                             .lost = fmax(0, step->alone),
                             .saves = fmax(0, step->alone),
                             .once = edit.once,
                             .device = stream->device,
                             .process = trace->pids[stream->process],
                             .count = edit.count,
                             .proved = NAN};
        SET_TEXT(finding->fix, "%s", step->fix->name);
        find_range(baseline, step, finding);
        advise(step->form, &edit, finding);
        name_culprits(&edit, finding);
        if (baseline->job && baseline->job->count > 1)
            SET_TEXT(
                finding->ranks, "%s",
                ranks_in_need(baseline->job, trials->steps, steps_found(trials, index + 1)).text);
        trials->typical = index == 0 ? typical : trials->typical;
    }
    edit_close(&edit);
    return applies;
}

// The findings so far. One that would do harm on top of the others is left out, as anyone would
// leave it out.
typedef struct {
    StepSet kept;
    double time;
} SoFar;

static void add_finding(const Baseline *baseline, const Trials *trials, int index, SoFar *so_far) {
    double start = priced_time(baseline, trials->steps, 0);
    double alone = start - trials->findings[index].saves;
    StepSet all = so_far->kept | only_step(trials->found[index]);
    double after = so_far->kept ? priced_time(baseline, trials->steps, all) : alone;
    if (after <= so_far->time + NEEDED * start)
        so_far->kept = all;
    so_far->time = fmin(so_far->time, fmin(after, alone));
}

static void add_up_findings(const Baseline *baseline, Trials *trials) {
    double start = priced_time(baseline, trials->steps, 0);
    SoFar all = {.time = start};
    SoFar sure = all;
    for (int i = 0; i < trials->count; i++) {
        add_finding(baseline, trials, i, &all);
        trials->findings[i].after = all.time;
        if (trials->findings[i].is_sure)
            add_finding(baseline, trials, i, &sure);
    }
    trials->together = start - all.time;
    trials->surely = start - sure.time;
    Excerpt quick = quick_excerpt(baseline);
    trials->floor =
        trials->count > 0 ? fmin(all.time, kernels_alone(&quick, trials->steps, all.kept)) : NAN;
}

void try_fixes(const Baseline *baseline, Trials *trials) {
    search_fixes(baseline, trials);
    for (int i = 0; i < trials->count;) {
        if (describe(baseline, trials, i)) {
            i++;
            continue;
        }
        trials->count--;
        for (int later = i; later < trials->count; later++)
            trials->found[later] = trials->found[later + 1];
    }
    add_up_findings(baseline, trials);
}
