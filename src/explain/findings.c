// Tries each fix on a copy of the plan. One that saves enough is a finding, and one that does not
// is none, however suspicious the calls look.
#include <sys/param.h>

#include "base/alloc.h"
#include "explain/baseline.h"

#define WORTH_NAMING 0.05    // of the time with no tracer
#define LEAST_SAVING_US 10.0 // a clock that counts microseconds cannot show less
#define HARMLESS 0.01        // a fix that adds no more may still let the next one win
#define DOUBT 0.25           // in a cost that is assumed
#define LINK_DOUBT 0.1
#define RUN_TO_RUN 0.05        // how much the same program varies
enum { MOST_DOUBTED = 50000 }; // of a longer plan, so many operations show what those doubts do

// How far off a saving may be: by the replay's own error, by what the edit had to assume, by its
// share of the tracer's cost, and because no two runs are alike.
static double margin_of(const Baseline *baseline, const Edit *edit, double after) {
    Machine slow = baseline->machine;
    Profile *profile = &slow.profile;
    double *assumed[] = {&profile->host.copy, &profile->host.graph, &profile->host.graph_copy,
                         &profile->queue.notice, &slow.delays.of[DELAY_NODE_GAP]};
    for (int i = 0; i < COUNT_OF(assumed); i++)
        *assumed[i] *= 1 + DOUBT;
    profile->copy.up *= 1 - LINK_DOUBT;
    profile->copy.down *= 1 - LINK_DOUBT;
    int first = MAX(0, (edit->plan.op_count - MOST_DOUBTED) / 2);
    Plan part = plan_slice(&edit->plan, first, MIN(edit->plan.op_count, first + MOST_DOUBTED));
    double slower = fabs(replay(&part, &slow) / replay(&part, &baseline->machine) - 1);
    plan_free(&part);
    double share = 1 - after / baseline->time;
    return baseline->error + RUN_TO_RUN * (baseline->time - after) +
           (isnan(slower) ? 0 : slower * after) + share * fabs(baseline->traced - baseline->time);
}

static bool communicates(const Plan *plan) {
    for (int i = 0; i < plan->task_count; i++)
        if (plan->tasks[i].communicates)
            return true;
    return false;
}

static const char *advice_for(const Form *form, Framework framework) {
    return form->advice_in[framework] ? form->advice_in[framework] : form->advice;
}

static Finding describe(const Baseline *baseline, const Form *form, const Edit *edit,
                        double after) {
    const Trace *trace = &baseline->trace;
    const Stream *stream = stream_of(&trace->plan, &trace->plan.ops[edit->blamed[edit->count / 2]]);
    double saves = baseline->time - after;
    double margin = margin_of(baseline, edit, after);
    Finding finding = {.limit = form->limit,
                       form->detail,
                       saves,
                       saves,
                       fmax(0, saves - margin),
                       fmin(saves + margin, baseline->time),
                       stream->device,
                       trace->pids[stream->process],
                       edit->count,
                       NAN,
                       .is_a_guess = edit->is_a_guess};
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
