// Describes each step that the search found: what it saves, alone and after the others, how sure
// that is, and what to do.
#include <string.h>

#include "base/alloc.h"
#include "explain/fixes/steps.h"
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
    doubted.selection.spares_unexplained = doubt.dispatch < 1;
    Edit edit = edit_of(baseline, plan, &doubted);
    double after = edit.count > 0 ? replay(&edit.plan, &machine) : before;
    edit_close(&edit);
    return 1 - after / before;
}

// With nothing but the kernels, each in its stream.
static double kernels_alone(const Excerpt *excerpt, const Step *steps, int count) {
    uint64_t made = 0;
    Plan plan = plan_with(excerpt, steps, count, &made);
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
        if (doubt->dispatch != 1 && baseline->assumed[ASSUMED_GAPS].count == 0)
            continue;
        double change = (share_saved(&excerpt, step, *doubt) - usual) * baseline->time;
        less = fmin(less, change);
        more = fmax(more, change);
    }
    double margin = baseline->error + RUN_TO_RUN * finding->saves +
                    finding->saves * fabs(baseline->traced / baseline->time - 1);
    finding->low = fmax(0, finding->saves + less - margin);
    double most = pricing_excerpt(baseline).time - kernels_alone(&excerpt, step, 1);
    finding->high = fmax(finding->saves, fmin(finding->saves + more + margin, most));
}

static void advise(const Step *step, const Edit *edit, Finding *finding) {
    const Form *form = step->form;
    if (!add_library_advice(form, edit, finding)) {
        Finding libraries = *finding;
        SET_TEXT(finding->advice, "%s%s%s",
                 *edit->advice ? edit->advice : advice_for(form, edit->trace->framework),
                 *libraries.advice ? " " : "", libraries.advice);
    }
    finding->is_sure = trust_of(form, edit) == TRUST_SURE;
    if (*finding->condition) {
        SET_TEXT(finding->check, "Run a few passes with the option, and compare the results.");
    } else if (!finding->is_sure) {
        SET_TEXT(finding->condition, "%s", edit->condition ? edit->condition : form->condition);
        SET_TEXT(finding->check, "%s%s%s", form->check, edit->seen ? " " : "",
                 edit->seen ? edit->seen : "");
    }
}

// A step that pays only with others is described as it is made on top of them.
static Edit edit_among(const Baseline *baseline, const Trials *trials, int index) {
    Edit edit = edit_with(baseline, &trials->steps[index]);
    if (edit.count > 0 && trials->steps[index].alone >= WORTH_NAMING * baseline->time)
        return edit;
    Step others[MOST_STEPS_FOUND];
    int count = 0;
    for (int i = 0; i < trials->count; i++)
        if (i != index && !comes_last(&trials->steps[i]) &&
            (trials->steps[i].trust != TRUST_LOSSY ||
             trials->steps[index].worth < WORTH_NAMING * baseline->time))
            others[count++] = trials->steps[i];
    uint64_t made = 0;
    Excerpt excerpt = whole_excerpt(baseline);
    Edit later =
        edit_of(baseline, plan_with(&excerpt, others, count, &made), &trials->steps[index]);
    edit_close(later.count > 0 ? &edit : &later);
    return later.count > 0 ? later : edit;
}

// False for one that turns out to change nothing.
static bool describe(const Baseline *baseline, Trials *trials, int index) {
    const Trace *trace = &baseline->trace;
    Step *step = &trials->steps[index];
    Excerpt whole = whole_excerpt(baseline);
    if (step->selection.left_out_count > 0 && !baseline->job)
        step->alone = fmax(0, baseline->time - time_with(&whole, step, 1));
    Edit edit = edit_among(baseline, trials, index);
    bool applies = edit.count > 0;
    if (applies) {
        int typical = edit.blamed[edit.count / 2];
        const Stream *stream = stream_of(&trace->plan, &trace->plan.ops[typical]);
        Finding *finding = &trials->findings[index];
        *finding = (Finding){.fix = step->fix,
                             .limit = step->form->limit,
                             .detail = step->form->detail,
                             .lost = step->alone,
                             .saves = step->alone,
                             .once = edit.once,
                             .device = stream->device,
                             .process = trace->pids[stream->process],
                             .count = edit.count,
                             .proved = NAN};
        SET_TEXT(finding->title, "%s", step->form->title);
        SET_TEXT(finding->evidence, "%s", edit.evidence);
        find_range(baseline, step, finding);
        advise(step, &edit, finding);
        name_culprits(&edit, finding);
        if (baseline->job && baseline->job->count > 1)
            SET_TEXT(finding->ranks, "%s",
                     ranks_in_need(baseline->job, trials->steps, index + 1).text);
        trials->typical = index == 0 ? typical : trials->typical;
    }
    edit_close(&edit);
    return applies;
}

// A step that would do harm on top of the others is left out, as anyone would leave it out.
typedef struct {
    Step kept[MOST_STEPS_FOUND];
    int count;
    double time;
} Progression;

static double take_step(const Excerpt *excerpt, Progression *so_far, const Step *step) {
    double alone = excerpt->time - step->alone;
    so_far->kept[so_far->count] = *step;
    double after = so_far->count > 0 ? time_with(excerpt, so_far->kept, so_far->count + 1) : alone;
    so_far->count += !(after > so_far->time + HARMLESS * excerpt->time);
    so_far->time = fmin(fmin(so_far->time, after), alone);
    return so_far->time;
}

static void add_up_steps(const Baseline *baseline, Trials *trials) {
    Excerpt whole = pricing_excerpt(baseline);
    Progression all = {.time = whole.time};
    Progression sure = all;
    bool are_all_sure = true;
    for (int i = 0; i < trials->count; i++) {
        Finding *finding = &trials->findings[i];
        finding->after = take_step(&whole, &all, &trials->steps[i]);
        are_all_sure &= finding->is_sure;
        if (are_all_sure)
            sure = all;
        else if (finding->is_sure)
            take_step(&whole, &sure, &trials->steps[i]);
    }
    trials->together = whole.time - all.time;
    trials->surely = whole.time - sure.time;
    Excerpt quick = quick_excerpt(baseline);
    trials->floor =
        trials->count > 0 ? fmin(all.time, kernels_alone(&quick, all.kept, all.count)) : NAN;
}

void try_fixes(const Baseline *baseline, Trials *trials) {
    *trials = (Trials){0};
    search_fixes(baseline, trials);
    if (baseline->job)
        price_for_job(baseline->job, trials);
    for (int i = 0; i < trials->count;)
        if (describe(baseline, trials, i))
            i++;
        else
            drop_step(trials, i);
    add_up_steps(baseline, trials);
}
