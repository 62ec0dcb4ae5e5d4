#include "explain/explanation.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "explain/baseline.h"
#include "explain/phases/parts.h"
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
    Parts parts;
    Passes passes; // of the loop that is the window, if there is one
    bool knows_passes;
    GpuSummary common; // the figures that are the same for every GPU
    bool has_timeline;
    const Form *forms[MOST_FINDINGS];
    double lead; // how much the first GPU has to show
} Job;

static GpuSummary summary_of(const Job *job, const Baseline *baseline, const Trials *trials) {
    GpuSummary summary = job->common;
    double percent = 100 / fmax(1e-3, interval_length(baseline->window));
    summary.of[TRACE_REPLAY_ERROR] = baseline->error * percent;
    summary.of[TRACE_KEPT_DELAY] = baseline->kept * percent;
    summary.of[TRACE_UNTRACED] = baseline->time;
    summary.of[TRACE_ALL_FIXES] = trials->together;
    PassTimes times = times_of_passes(&baseline->passes);
    summary.of[TRACE_PASS] = times.mean;
    summary.of[TRACE_PASS_DEVIATION] = times.deviation;
    summary.of[TRACE_PASSES_NAMED] = baseline->passes.are_steps;
    summary.of[TRACE_PASS_COUNT] =
        baseline->passes.count > 0 ? (double)baseline->passes.count : NAN;
    summary.verdict = find_limit(baseline, trials);
    return summary;
}

// The latest GPU becomes the first, and gets the details.
static void take_the_lead(Job *job, const Baseline *baseline, const Trials *trials,
                          const Activity *activity) {
    Explanation *explanation = job->explanation;
    GpuSummary *gpus = explanation->gpus;
    GpuSummary leader = gpus[explanation->gpu_count - 1];
    gpus[explanation->gpu_count - 1] = gpus[0];
    explanation->activity = *activity;

    Interval pass = draw_pass(baseline, trials, &explanation->picture);
    leader.of[TRACE_FOCUS] = (pass.from + pass.to) / 2;
    gpus[0] = leader;
    if (!job->has_timeline) {
        timeline_free(&explanation->timeline);
        explanation->timeline =
            timeline_around(&baseline->trace, &job->profile->device, leader.of[TRACE_FOCUS]);
    }
    const Timeline *timeline = &explanation->timeline;
    find_marks(
        baseline, trials,
        (Interval){timeline->count > 0 ? timeline->spans->start : 0, timeline_wall(timeline)},
        &explanation->marks);
}

static void add_gpu(Job *job, const Baseline *baseline, const Trials *trials, GpuSummary summary,
                    int gpu) {
    Explanation *explanation = job->explanation;
    Activity activity = activity_of(&baseline->trace, gpu, baseline->window, summary.of);
    summary.of[TRACE_GPU] = gpu;
    summary.peak = activity.level_count - 1;
    explanation->gpus[explanation->gpu_count++] = summary;
    add_up(&baseline->trace, gpu, &baseline->passes, baseline->window,
           MOST_TOTALS / job->parts.gpu_count, &explanation->totals);
    // A sure finding counts for more than any guess, and that for more than any time busy.
    const Finding *first = trials->findings;
    double window = interval_length(baseline->window);
    double lead = trials->count > 0 && first->device == gpu
                      ? (2 - first->is_a_guess) * window + first->saves
                      : summary.of[TRACE_BUSY];
    if (explanation->gpu_count == 1 || lead > job->lead) {
        job->lead = lead;
        take_the_lead(job, baseline, trials, &activity);
    }
}

static void explain_part(Job *job, Trace trace, int part) {
    Explanation *explanation = job->explanation;
    Passes passes = job->knows_passes ? job->passes : find_passes(&trace, explanation->window);
    Baseline baseline = baseline_of(trace, explanation->window, passes, job->profile, job->costs);
    if (isnan(baseline.time))
        recording_note(job->recording,
                       "the recorded waits contradict each other, so no fix could be tried");
    Trials *trials = NEW(Trials, 1);
    try_fixes(&baseline, trials);
    for (int i = 0; i < trials->count && explanation->finding_count < MOST_FINDINGS; i++)
        explanation->findings[explanation->finding_count++] = trials->findings[i];
    GpuSummary summary = summary_of(job, &baseline, trials);
    for (int gpu = 0; gpu < MOST_GPUS; gpu++)
        if (job->parts.of_gpu[gpu] == part)
            add_gpu(job, &baseline, trials, summary, gpu);
    free(trials);
    passes_free(&baseline.passes);
}

static int by_number(const void *left, const void *right) {
    return (int)((const GpuSummary *)left)->of[TRACE_GPU] -
           (int)((const GpuSummary *)right)->of[TRACE_GPU];
}

static void open_window(Job *job, Trace *trace, WindowChoice choice) {
    WindowKind asked = choice.kind;
    Course course = course_of(trace);
    Interval window = job->explanation->window = choose_window(trace, &course, &choice);
    list_phases(&course, interval_around((Interval){0, 0}, everything(trace)), window,
                &job->explanation->phases);
    // Several processes are taken apart, and each part's passes are found anew.
    job->knows_passes = choice.kind == WINDOW_STEADY && job->recording->processes == 1;
    if (job->knows_passes && course.longest != NONE) {
        job->passes = course.loops[course.longest];
        course.loops[course.longest] = (Passes){0};
    }
    course_free(&course);
    if (asked != WINDOW_STEADY && choice.kind != asked)
        recording_note(job->recording,
                       "the window that was asked for holds no GPU work, so this is the usual one");
    double *of = job->common.of;
    of[TRACE_WINDOW] = choice.kind;
    of[TRACE_START_UP] = window.from;
    of[TRACE_START_UP_LOADING] = loading_before(trace, window.from);
    of[TRACE_PAGE_FAULTS] = intervals_within(trace->page_faults, trace->page_fault_count, window);
    of[TRACE_TRACING] = job->costs->launch;
    of[TRACE_FOCUS] = of[TRACE_VARIABLES_PROVED] = NAN;
    job->explanation->stopwatch = stopwatch_for(trace, window);
    job->has_timeline = trace->plan.op_count <= MOST_OPERATIONS_KEPT;
    if (job->has_timeline)
        job->explanation->timeline = timeline_around(trace, &job->profile->device, 0);
    trace_narrow(trace, window, &job->passes);
}

void explain(Recording *recording, const Profile *profile, const TraceCosts *costs,
             WindowChoice choice, Explanation *explanation) {
    Trace trace = trace_of(recording, choice.kind == WINDOW_RANGE ? choice.range : NULL);
    Job job = {recording, profile, costs, explanation, .parts = parts_of(&trace)};
    explanation->gpu_count = explanation->finding_count = explanation->totals.count = 0;
    explanation->timeline = (Timeline){0};
    open_window(&job, &trace, choice);
    note_gaps(recording, &trace);
    for (int part = 0; part < job.parts.count; part++) {
        bool is_all = recording->processes == 1; // and then needs no copy
        Trace own = is_all ? trace : take_part(&trace, &job.parts, part);
        explain_part(&job, own, part);
        if (!is_all)
            trace_part_free(&own);
    }
    sort_findings(explanation->findings, job.forms, explanation->finding_count,
                  interval_length(explanation->window));
    qsort(explanation->gpus + 1, (size_t)explanation->gpu_count - 1, sizeof *explanation->gpus,
          by_number);
    free(job.parts.of_process);
    trace_free(&trace);
}
