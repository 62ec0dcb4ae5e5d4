// Tries each fix on a copy of the plan. One that saves enough is a finding, and one that does not
// is none, however suspicious the calls look.
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/demangle.h"
#include "base/printable.h"
#include "explain/baseline.h"

#define WORTH_NAMING 0.05 // of the time with no tracer
#define DOUBT 0.25        // in a cost that is assumed
#define LINK_DOUBT 0.1
#define RUN_TO_RUN 0.05        // how much the same program varies
enum { MOST_DOUBTED = 50000 }; // of a longer plan, so many operations show what those doubts do
enum { MOST_NAMED = 3, LONGEST_SHOWN = 70, MOST_LOOKED_BACK = 16 };

typedef struct {
    const Form *form;
    double focus;
    Finding finding;
} Candidate;

static void list_costliest(char *list, size_t size, const Names *names, double *costs) {
    double most = 0;
    for (int count = 0; count < MOST_NAMED; count++) {
        int best = 0;
        for (int name = 0; name < names->count; name++)
            best = costs[name] > costs[best] ? name : best;
        most = fmax(most, costs[best]);
        if (costs[best] <= most / 10)
            return;
        costs[best] = 0;
        char *bare = bare_name(names->at[best]);
        append(list, size, "%s%.*s%s", count ? "; " : "", (int)whole_letters(bare, LONGEST_SHOWN),
               bare, strlen(bare) > LONGEST_SHOWN ? "..." : "");
        free(bare);
    }
}

// The operation itself, or for a wait, the kernel that its thread launched shortly before; or NONE.
static int kernel_at(const Plan *plan, const Edit *edit, int op) {
    Action action = plan->ops[op].action;
    if (action != DO_KERNEL && action != DO_D2H && !action_only_waits(action))
        return NONE;
    for (int i = 0; op != NONE && i < MOST_LOOKED_BACK; i++, op = edit->previous[op])
        if (plan->ops[op].action == DO_KERNEL)
            return op;
    return NONE;
}

static void name_the_blamed(const Trace *trace, const Edit *edit, Finding *finding) {
    const Plan *plan = &trace->plan;
    double *calls = NEW(double, plan->names->count);
    double *kernels = NEW(double, plan->names->count);
    for (const int *op = edit->blamed; op < edit->blamed + edit->count; op++) {
        calls[plan->tasks[plan->ops[*op].task].call] +=
            trace->times[*op].returned - trace->times[*op].called;
        int kernel = kernel_at(plan, edit, *op);
        if (kernel != NONE)
            kernels[plan->tasks[plan->ops[kernel].task].name] +=
                plan->ops[kernel].recorded.duration;
    }
    list_costliest(finding->calls, sizeof finding->calls, plan->names, calls);
    list_costliest(finding->kernels, sizeof finding->kernels, plan->names, kernels);
    free(calls);
    free(kernels);
}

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

static Candidate describe(const Baseline *baseline, const Form *form, const Edit *edit,
                          double after) {
    const Trace *trace = &baseline->trace;
    int typical = edit->blamed[edit->count / 2];
    const Stream *stream = stream_of(&trace->plan, &trace->plan.ops[typical]);
    double saves = baseline->time - after;
    double margin = margin_of(baseline, edit, after);
    Finding finding = {.limit = form->limit,
                       form->detail,
                       saves,
                       saves,
                       fmax(0, saves - margin),
                       fmin(saves + margin, baseline->time),
                       stream->device,
                       stream->process,
                       edit->count};
    SET_TEXT(finding.title, "%s", form->title);
    SET_TEXT(finding.evidence, "%s", edit->evidence);
    SET_TEXT(finding.advice, "%s", form->advice);
    SET_TEXT(finding.condition, "%s", form->condition ? form->condition : "");
    name_the_blamed(trace, edit, &finding);
    return (Candidate){form, trace->times[typical].returned, finding};
}

static Edit edit_of(const Baseline *baseline, const Plan *plan, const Form *form,
                    const Explanation *explanation) {
    Edit edit = edit_open(plan, &baseline->machine.profile, explanation->page_faults > 0);
    form->edit(&edit);
    return edit;
}

// The fix's best form, or a candidate with none. A saving within the replay's error proves nothing.
static Candidate try_fix(const Baseline *baseline, FixId id, const Explanation *explanation) {
    const Form *forms = fixes[id].fix->forms;
    Candidate best = {.finding.saves = fmax(WORTH_NAMING * baseline->time, baseline->error)};
    for (const Form *form = forms; form < forms + MOST_FORMS && form->edit; form++) {
        Edit edit = edit_of(baseline, &baseline->trace.plan, form, explanation);
        double after = edit.count > 0 ? replay(&edit.plan, &baseline->machine) : NAN;
        if (baseline->time - after > best.finding.saves)
            best = describe(baseline, form, &edit, after);
        edit_close(&edit);
    }
    best.finding.fix = id;
    return best;
}

static int compare_candidates(const void *left, const void *right) {
    const Finding *a = &((const Candidate *)left)->finding;
    const Finding *b = &((const Candidate *)right)->finding;
    int guesses = fixes[a->fix].fix->is_a_guess - fixes[b->fix].fix->is_a_guess;
    if (guesses != 0 || a->saves == b->saves)
        return guesses != 0 ? guesses : (int)a->fix - (int)b->fix;
    return a->saves > b->saves ? -1 : 1;
}

// Each fix is made on top of those before it. One that would then do harm is left out, as anyone
// would leave it out.
static double saving_together(const Baseline *baseline, const Candidate *candidates,
                              const Explanation *explanation) {
    Plan plan = plan_copy(&baseline->trace.plan);
    double time = baseline->time;
    for (int i = 0; i < explanation->finding_count; i++) {
        Edit edit = edit_of(baseline, &plan, candidates[i].form, explanation);
        double after = i == 0           ? time - candidates->finding.saves
                       : edit.count > 0 ? replay(&edit.plan, &baseline->machine)
                                        : NAN;
        if (after < time) {
            Plan before = plan;
            plan = edit.plan;
            edit.plan = before;
            time = after;
        }
        edit_close(&edit);
        time = fmin(time, baseline->time - candidates[i].finding.saves);
    }
    plan_free(&plan);
    return baseline->time - time;
}

void find_fixes(const Baseline *baseline, Explanation *explanation) {
    Candidate *candidates = NEW(Candidate, FIX_COUNT);
    int count = 0;
    for (FixId id = 0; id < FIX_COUNT && baseline->time > 0; id++) {
        candidates[count] = try_fix(baseline, id, explanation);
        count += candidates[count].form != NULL;
    }
    qsort(candidates, (size_t)count, sizeof *candidates, compare_candidates);
    for (int i = 0; i < count; i++)
        explanation->findings[explanation->finding_count++] = candidates[i].finding;
    explanation->focus = count > 0 ? candidates->focus : explanation->focus;
    explanation->all_fixes = count > 1 ? saving_together(baseline, candidates, explanation)
                                       : explanation->findings->saves;
    free(candidates);
}
_Static_assert((int)FIX_COUNT <= MOST_FINDINGS, "each fix may be a finding");
