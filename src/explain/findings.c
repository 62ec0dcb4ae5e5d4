// Tries each fix on a copy of the plan. One that saves enough is a finding, and one that does not
// is none, however suspicious the calls look.
#include <sys/param.h>

#include "base/alloc.h"
#include "explain/baseline.h"
#include "explain/lengths/host.h"

#define HARMLESS 0.01          // a fix that adds no more may still let the next one win
enum { MOST_DOUBTED = 20000 }; // of a longer plan, so many operations show what a doubt does

static const char *advice_for(const Form *form, Framework framework) {
    return form->advice_in[framework] ? form->advice_in[framework] : form->advice;
}

static Edit edit_of(const Baseline *baseline, Plan plan, const Form *form) {
    const Trace *trace = &baseline->trace;
    Edit edit = edit_open(plan, &baseline->machine.profile);
    edit.has_page_faults =
        intervals_within(trace->page_faults, trace->page_fault_count, baseline->window) > 0;
    edit.began_late = trace->lacks.start;
    edit.framework = trace->framework;
    if (*advice_for(form, trace->framework))
        form->edit(&edit);
    return edit;
}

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

// The share of the time that the fix saves in the middle of the plan.
static double share_saved(const Baseline *baseline, const Form *form, Doubt doubt) {
    const Plan *whole = &baseline->trace.plan;
    int first = MAX(0, (whole->op_count - MOST_DOUBTED) / 2);
    Plan plan = plan_slice(whole, first, MIN(whole->op_count, first + MOST_DOUBTED));
    for (int i = 0; i < plan.op_count && doubt.dispatch != 1; i++)
        plan.ops[i].recorded.own_work = own_work_in(gap_before(&baseline->trace, first + i),
                                                    doubt.dispatch * baseline->longest_dispatch);
    Machine machine = doubted_machine(baseline, doubt.cost);
    double before = replay(&plan, &machine);
    Edit edit = edit_of(baseline, plan, form);
    double after = edit.count > 0 ? replay(&edit.plan, &machine) : before;
    edit_close(&edit);
    return 1 - after / before;
}

// The fix is made again with each assumption moved either way. The range is wider by the replay's
// own error, by the saving's share of the tracer's cost, and because no two runs are alike.
static void find_range(const Baseline *baseline, const Form *form, Finding *finding) {
    static const Doubt doubts[] = {{.dispatch = 1, .cost = 1},
                                   {.dispatch = 1, .cost = -1},
                                   {.dispatch = 0.5},
                                   {.dispatch = 2}};
    double usual = share_saved(baseline, form, (Doubt){.dispatch = 1});
    double less = 0;
    double more = 0;
    for (const Doubt *doubt = doubts; doubt < doubts + COUNT_OF(doubts); doubt++) {
        if (doubt->dispatch != 1 && baseline->assumed[ASSUMED_GAPS].count == 0)
            continue;
        double change = (share_saved(baseline, form, *doubt) - usual) * baseline->time;
        less = fmin(less, change);
        more = fmax(more, change);
    }
    double margin = baseline->error + RUN_TO_RUN * finding->saves +
                    finding->saves * fabs(baseline->traced / baseline->time - 1);
    finding->low = fmax(0, finding->saves + less - margin);
    finding->high = fmin(finding->saves + more + margin, baseline->time);
}

static bool communicates(const Plan *plan) {
    for (int i = 0; i < plan->task_count; i++)
        if (plan->tasks[i].communicates)
            return true;
    return false;
}

static Finding describe(const Baseline *baseline, const Form *form, const Edit *edit,
                        double after) {
    const Trace *trace = &baseline->trace;
    const Stream *stream = stream_of(&trace->plan, &trace->plan.ops[edit->blamed[edit->count / 2]]);
    double saves = baseline->time - after;
    Finding finding = {.limit = form->limit,
                       .detail = form->detail,
                       .lost = saves,
                       .saves = saves,
                       .device = stream->device,
                       .process = trace->pids[stream->process],
                       .count = edit->count,
                       .proved = NAN,
                       .is_a_guess = edit->is_a_guess};
    find_range(baseline, form, &finding);
    SET_TEXT(finding.title, "%s", form->title);
    SET_TEXT(finding.evidence, "%s", edit->evidence);
    SET_TEXT(finding.advice, "%s",
             edit->advice ? edit->advice : advice_for(form, trace->framework));
    SET_TEXT(finding.condition, "%s",
             edit->condition   ? edit->condition
             : form->condition ? form->condition
                               : "");
    if (communicates(&trace->plan))
        APPEND(finding.condition,
               "%sThe other ranks gain as much, since each collective waits for the slowest.",
               *finding.condition ? " " : "");
    name_culprits(trace, edit, &finding);
    return finding;
}

Edit edit_with(const Baseline *baseline, const Form *form) {
    return edit_of(baseline, plan_copy(&baseline->trace.plan), form);
}

// Adds the fix's best form, if any is good enough. A saving within the replay's error proves
// nothing.
static void try_fix(const Baseline *baseline, FixId id, Trials *trials, int *typical) {
    const Form *forms = fixes[id].forms;
    double best = fmax(fmax(WORTH_NAMING * baseline->time, baseline->error), LEAST_SAVING_US);
    for (const Form *form = forms; form < forms + MOST_FORMS && form->edit; form++) {
        Edit edit = edit_with(baseline, form);
        double after = edit.count > 0 ? replay(&edit.plan, &baseline->machine) : NAN;
        if (baseline->time - after > best) {
            best = baseline->time - after;
            trials->findings[trials->count] = describe(baseline, form, &edit, after);
            trials->findings[trials->count].fix = id;
            trials->forms[trials->count] = form;
            *typical = edit.blamed[edit.count / 2];
        }
        edit_close(&edit);
    }
    trials->count += trials->forms[trials->count] != NULL;
}

// By saving, except that a guess follows every sure finding that is worth 5% of the window.
static bool goes_before(const Finding *a, const Finding *b, double window) {
    bool a_leads = !a->is_a_guess && a->saves >= WORTH_NAMING * window;
    bool b_leads = !b->is_a_guess && b->saves >= WORTH_NAMING * window;
    return a_leads != b_leads ? a_leads : a->saves > b->saves;
}

void sort_findings(Finding *findings, const Form **forms, int count, double window) {
    for (int next = 1; next < count; next++)
        for (int i = next; i > 0 && goes_before(&findings[i], &findings[i - 1], window); i--) {
            Finding finding = findings[i];
            findings[i] = findings[i - 1];
            findings[i - 1] = finding;
            const Form *form = forms[i];
            forms[i] = forms[i - 1];
            forms[i - 1] = form;
        }
}

// With each of the fixes made on top of those before it. NAN if one no longer applies.
static double time_with(const Baseline *baseline, const Form *const *forms, int count) {
    Plan plan = plan_copy(&baseline->trace.plan);
    bool applies = true;
    for (int i = 0; i < count && applies; i++) {
        Edit edit = edit_of(baseline, plan, forms[i]);
        applies = edit.count > 0;
        plan = edit.plan;
        edit.plan = (Plan){0};
        edit_close(&edit);
    }
    double time = applies ? replay(&plan, &baseline->machine) : NAN;
    plan_free(&plan);
    return time;
}

// A fix that would do harm on top of the others is left out, as anyone would leave it out.
static double saving_together(const Baseline *baseline, const Trials *trials) {
    const Form *kept[FIX_COUNT] = {trials->forms[0]};
    double time = baseline->time - trials->findings->saves;
    for (int i = 1, count = 1; i < trials->count; i++) {
        kept[count] = trials->forms[i];
        double after = time_with(baseline, kept, count + 1);
        count += after < (1 + HARMLESS) * time;
        time = fmin(fmin(time, after), baseline->time - trials->findings[i].saves);
    }
    return baseline->time - time;
}

void try_fixes(const Baseline *baseline, Trials *trials) {
    int typical[FIX_COUNT] = {0};
    *trials = (Trials){0};
    for (FixId id = 0; id < FIX_COUNT && baseline->time > 0; id++)
        try_fix(baseline, id, trials, &typical[id]);
    sort_findings(trials->findings, trials->forms, trials->count,
                  interval_length(baseline->window));
    trials->typical = typical[trials->findings->fix];
    trials->together =
        trials->count > 1 ? saving_together(baseline, trials) : trials->findings->saves;
}
