#include "explain/explanation.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "explain/fixes/trials.h"
#include "explain/loops/parts.h"
#include "explain/picture/drawing.h"
#include "explain/ranks/job.h"
#include "plan/fit.h"

// What the timeline file and Perfetto get of a longer program. The findings cover all of it.
enum { MOST_OPERATIONS_KEPT = 20000 };

static Timeline timeline_around(const Trace *trace, const Device *device, double focus) {
    const Plan *plan = &trace->plan;
    int middle = 0;
    while (middle < plan->op_count && trace->times[middle].called < focus)
        middle++;
    int first =
        MAX(0, MIN(middle - MOST_OPERATIONS_KEPT / 2, plan->op_count - MOST_OPERATIONS_KEPT));
    int end = MIN(plan->op_count, first + MOST_OPERATIONS_KEPT);
    while (end > first && op_is_in_graph(&plan->ops[end - 1])) // nodes need their launch
        end--;
    Plan slice = plan_slice(plan, first, end);
    Timeline timeline = layout_timeline(&slice, NULL, trace->times + first);
    for (Span *span = timeline.spans; span < timeline.spans + timeline.count; span++)
        if (span_is_kernel(span))
            span->blocks_per_sm = blocks_that_fit(device, span->footprint);
    plan_free(&slice);
    return timeline;
}

static double loading_before(const Trace *trace, double time) {
    double loading = 0;
    for (int i = 0; i < trace->plan.op_count; i++)
        if (trace->plan.ops[i].loads && trace->times[i].returned <= time)
            loading += trace->times[i].returned - trace->times[i].called;
    return loading;
}

// All that explain() works with.
typedef struct {
    Recording *recording;
    const Profile *profile;
    const TraceCosts *costs;
    Explanation *explanation;
    int gpu_count;     // of those that get a row
    Passes passes;     // of the loop that is the window, if there is one
    bool knows_passes; // so they need not be looked for again
    GpuSummary common; // the figures that are the same for every GPU
    bool has_timeline; // of all the program, so that none is made around the pass that is drawn
    double lead;       // how much the first GPU has to show
} Explainer;

static GpuSummary summary_of(const Explainer *state, const Baseline *baseline,
                             const Trials *trials) {
    GpuSummary summary = state->common;
    double percent = 100 / summary.wall;
    summary.replay_error = baseline->error * percent;
    summary.kept_delay = baseline->kept * percent;
    summary.lost_work = baseline->lost_work;
    summary.share_of_run = 100 * baseline->trace.share_of_run;
    summary.tracing = baseline->tracing;
    summary.untraced = baseline->time;
    summary.all_fixes = trials->together;
    summary.sure_fixes = trials->surely;
    summary.floor = trials->floor;
    summary.pass = mean_pass(&baseline->passes);
    summary.pass_deviation = deviation_of_passes(&baseline->passes);
    summary.passes_named = baseline->passes.are_steps;
    summary.pass_count = baseline->passes.count > 0 ? baseline->passes.count : NONE;
    summary.limit = has_lost_work(baseline->lost_work) ? LIMIT_UNKNOWN
                    : trials->count > 0                ? trials->findings->limit
                                                       : LIMIT_NONE;
    summary.detail = trials->count > 0 ? trials->findings->detail : DETAIL_NONE;
    return summary;
}

// The timeline, the picture and its marks. Gives the middle of the pass that is drawn.
static double draw(const Explainer *state, const Baseline *baseline, const Trials *trials) {
    Explanation *explanation = state->explanation;
    Timeline *timeline = &explanation->timeline;
    double focus = interval_middle(draw_pass(baseline, trials, &explanation->picture));
    if (!state->has_timeline) {
        timeline_free(timeline);
        *timeline = timeline_around(&baseline->trace, &state->profile->device, focus);
    }
    Interval shown = {timeline->count > 0 ? timeline->spans->start : 0, timeline_wall(timeline)};
    find_marks(baseline, trials, shown, &explanation->marks);
    return focus;
}

// A sure finding counts for more than any guess, and that for more than any time busy.
static double worth_showing(const GpuSummary *gpu, const Trials *trials) {
    if (trials->count == 0 || trials->findings->device != gpu->gpu)
        return gpu->busy;
    bool is_a_guess = step_of_finding(trials, 0)->trust == TRUST_GUESS;
    return (is_a_guess ? 1 : 2) * gpu->wall + trials->together;
}

// The GPU with the most to show comes first, and gets the details. Gives whether this one does.
static bool add_gpu(Explainer *state, const Baseline *baseline, const Trials *trials,
                    GpuSummary summary) {
    Explanation *explanation = state->explanation;
    Activity activity =
        activity_of(&baseline->trace, &state->profile->device, baseline->window, &summary);
    add_up(&baseline->trace, summary.gpu, &baseline->passes, baseline->window,
           MOST_TOTALS / state->gpu_count, &explanation->totals);
    GpuSummary *last = &explanation->gpus[explanation->gpu_count++];
    if (explanation->gpu_count > 1 && worth_showing(&summary, trials) <= state->lead) {
        *last = summary;
        return false;
    }
    state->lead = worth_showing(&summary, trials);
    summary.focus = draw(state, baseline, trials);
    explanation->activity = activity;
    *last = explanation->gpus[0];
    explanation->gpus[0] = summary;
    return true;
}

// Gives the account's places, which the caller frees.
static Places account_and_answer(const Baseline *baseline, const Job *job, Account *account,
                                 WhatIfs *asked, RankRows *ranks) {
    Places places =
        places_of(&baseline->trace, baseline->longest_dispatch, mean_pass(&baseline->passes));
    for (int i = 0; i < asked->count; i++)
        answer_what_if(baseline, &places, &asked->at[i]);
    Spending spending = spending_of(&places);
    account_for(baseline, &places, &spending, account);
    if (job)
        describe_ranks(job, &places, &spending, ranks);
    spending_free(&spending);
    return places;
}

// A question is answered for the first GPU, or else for the first other one that it matches on.
static void add_answers(Explanation *explanation, const WhatIfs *answers, bool leads) {
    for (int i = 0; i < answers->count; i++) {
        WhatIf *asked = &explanation->what_ifs.at[i];
        if (isnan(asked->saves) || (leads && !isnan(answers->at[i].saves))) {
            *asked = answers->at[i];
            asked->device = explanation->gpus[leads ? 0 : explanation->gpu_count - 1].gpu;
        }
    }
}

static void add_remarks_and_assumptions(Explanation *explanation, const Baseline *baseline,
                                        const Trials *trials) {
    make_remarks(baseline, trials, &explanation->remarks);
    explanation->assumption_count = 0;
    for (AssumptionKind kind = 0; kind < ASSUMPTION_KINDS; kind++)
        if (baseline->assumed[kind].count > 0)
            explanation->assumptions[explanation->assumption_count++] = baseline->assumed[kind];
}

// The first GPU's come first.
static void add_findings(Explanation *explanation, const Trials *trials, bool leads) {
    int count = MIN(trials->count, MOST_FINDINGS - explanation->finding_count);
    Finding *place = explanation->findings + (leads ? 0 : explanation->finding_count);
    if (leads)
        memmove(place + count, place, (size_t)explanation->finding_count * sizeof *place);
    memcpy(place, trials->findings, (size_t)count * sizeof *place);
    explanation->finding_count += count;
}

static Baseline baseline_for(const Explainer *state, Trace trace, Passes passes) {
    Baseline baseline =
        baseline_of(trace, state->explanation->window, passes, state->profile, state->costs);
    if (isnan(baseline.time))
        recording_note(state->recording,
                       "the recorded waits contradict each other, so no fix could be tried");
    return baseline;
}

static void explain_part(Explainer *state, Trace trace, const Parts *parts, int part) {
    Explanation *explanation = state->explanation;
    Passes passes = state->knows_passes ? state->passes : find_passes(&trace, explanation->window);
    Baseline baseline = baseline_for(state, trace, passes);
    Account *account = part == 0 ? &explanation->account : NEW(Account, 1);
    WhatIfs answers = explanation->what_ifs;
    Places places = account_and_answer(&baseline, NULL, account, &answers, NULL);
    baseline.places = &places;
    baseline.account = account;
    Trials *trials = NEW(Trials, 1);
    try_fixes(&baseline, trials);
    GpuSummary summary = summary_of(state, &baseline, trials);
    bool leads = false;
    for (summary.gpu = 0; summary.gpu < MOST_GPUS; summary.gpu++)
        if (parts->of_gpu[summary.gpu] == part)
            leads |= add_gpu(state, &baseline, trials, summary);
    add_answers(explanation, &answers, leads);
    add_findings(explanation, trials, leads);
    if (leads)
        add_remarks_and_assumptions(explanation, &baseline, trials);
    if (leads && part > 0)
        explanation->account = *account;
    if (part > 0)
        free(account);
    free(trials);
    places_free(&places);
    baseline_free(&baseline);
}

static void explain_job(Explainer *state, Trace trace, int reference) {
    Explanation *explanation = state->explanation;
    Baseline whole = baseline_for(state, trace, (Passes){0});
    Places places;
    whole.places = &places;
    whole.account = &explanation->account;
    Job job;
    job_open(&job, &whole);
    // It only borrows these, which go by time, as the ranks' operations lie one rank after another.
    whole.passes = state->knows_passes ? state->passes : job.ranks[reference].passes;
    whole.passes.starts = NULL;
    WhatIfs answers = explanation->what_ifs;
    places = account_and_answer(&whole, &job, &explanation->account, &answers, &explanation->ranks);
    Trials *trials = NEW(Trials, 1);
    try_fixes(&job.ranks[job.lead], trials);
    GpuSummary summary = summary_of(state, &whole, trials); // which stands in every rank's row
    for (int i = 0; i < job.count; i++) {
        int rank = (job.lead + i) % job.count;
        summary.gpu = trace.ranks.at[rank].gpu;
        add_gpu(state, &job.ranks[rank], trials, summary);
        state->lead = INFINITY; // the leading rank stays first
    }
    add_answers(explanation, &answers, true);
    add_findings(explanation, trials, true);
    add_remarks_and_assumptions(explanation, &whole, trials);
    free(trials);
    places_free(&places);
    job_close(&job);
    whole.passes = (Passes){0};
    baseline_free(&whole);
    passes_free(&state->passes);
}

static int by_number(const void *left, const void *right) {
    return ((const GpuSummary *)left)->gpu - ((const GpuSummary *)right)->gpu;
}

// This frees `steady`.
static void open_window(Explainer *state, const Trace *trace, SteadyLoops steady,
                        bool is_one_process, WindowChoice choice) {
    WindowKind asked = choice.kind;
    Interval window = state->explanation->window = choose_window(trace, &steady, &choice);
    list_phases(trace, &steady, interval_around((Interval){0, 0}, everything(trace)), window,
                &state->explanation->phases);
    // Several processes are taken apart, and each part's passes are found anew.
    state->knows_passes = choice.kind == WINDOW_STEADY && is_one_process;
    if (state->knows_passes && steady.longest != NONE) {
        state->passes = steady.loops[steady.longest];
        steady.loops[steady.longest] = (Passes){0};
    }
    steady_loops_free(&steady);
    if (asked != WINDOW_STEADY && choice.kind != asked)
        recording_note(state->recording,
                       "the window that was asked for holds no GPU work, so this is the usual one");
    state->common = (GpuSummary){
        .window = choice.kind,
        .wall = fmax(1e-3, interval_length(window)),
        .start_up = window.from,
        .start_up_loading = loading_before(trace, window.from),
        .page_faults = intervals_within(trace->page_faults, trace->page_fault_count, window),
        .focus = NAN,
        .variables_proved = NAN};
    state->explanation->stopwatch = stopwatch_for(trace, window);
}

static void explain_ranks(Explainer *state, Trace *trace, WindowChoice choice) {
    int reference = reference_rank(trace, choice);
    Trace own = trace_of_rank(trace, reference);
    SteadyLoops steady = steady_loops_of(&own);
    if (choice.kind == WINDOW_STEADY && keep_common_passes(trace, &steady) > 0)
        recording_note(state->recording, "the ranks' recordings end at different passes, so only "
                                         "those that all of them hold are explained");
    open_window(state, &own, steady, true, choice);
    plan_free(&own.plan);
    trace_narrow(trace, state->explanation->window, &(Passes){0});
    note_gaps(state->recording, trace);
    state->gpu_count = trace->ranks.count;
    explain_job(state, *trace, reference);
}

static void explain_processes(Explainer *state, Trace *trace, WindowChoice choice) {
    bool is_one = state->recording->processes == 1; // and then needs no copy
    Parts parts = parts_of(trace);
    state->gpu_count = parts.gpu_count;
    open_window(state, trace, steady_loops_of(trace), is_one, choice);
    state->has_timeline = trace->plan.op_count <= MOST_OPERATIONS_KEPT;
    if (state->has_timeline)
        state->explanation->timeline = timeline_around(trace, &state->profile->device, 0);
    trace_narrow(trace, state->explanation->window, &state->passes);
    note_gaps(state->recording, trace);
    for (int part = 0; part < parts.count; part++) {
        Trace own = is_one ? *trace : take_part(trace, &parts, part);
        explain_part(state, own, &parts, part);
        if (!is_one)
            trace_part_free(&own);
    }
    free(parts.of_process);
}

Explanation *explain(Recording *recording, const Profile *profile, const TraceCosts *costs,
                     ExplainOptions options) {
    Explanation *explanation = NEW(Explanation, 1);
    if (options.what_ifs)
        explanation->what_ifs = *options.what_ifs;
    Trace trace =
        trace_of(recording, options.window.kind == WINDOW_RANGE ? options.window.range : NULL);
    note_lost_kernels(recording, &trace);
    Explainer state = {
        .recording = recording, .profile = profile, .costs = costs, .explanation = explanation};
    if (trace.ranks.count > 0)
        explain_ranks(&state, &trace, options.window);
    else
        explain_processes(&state, &trace, options.window);
    qsort(explanation->gpus + 1, (size_t)explanation->gpu_count - 1, sizeof *explanation->gpus,
          by_number);
    trace_free(&trace);
    explanation->note = recording->note;
    return explanation;
}

void explanation_free(Explanation *explanation) {
    if (explanation)
        timeline_free(&explanation->timeline);
    free(explanation);
}

const GpuSummary *gpu_numbered(const Explanation *explanation, int gpu) {
    for (int i = 0; i < explanation->gpu_count; i++)
        if (explanation->gpus[i].gpu == gpu)
            return &explanation->gpus[i];
    return NULL;
}

const RankRow *rank_on(const Explanation *explanation, int gpu) {
    const RankRows *rows = &explanation->ranks;
    for (const RankRow *row = rows->at; row < rows->at + rows->count; row++)
        if (row->gpu == gpu)
            return row;
    return NULL;
}
