#include "explain/explanation.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "explain/baseline.h"
#include "explain/derive.h"
#include "explain/window.h"
#include "plan/fit.h"

// What the timeline file and Perfetto get of a longer program. The findings cover all of it.
enum { MOST_OPERATIONS_KEPT = 20000 };

// Between a graph's kernels, as CUPTI times them, for a recording with no graph to show its own. An
// H100 shows 0.1 to 0.6.
#define NODE_GAP_US 0.4

static Machine machine_for(const Profile *profile, const TraceCosts *costs) {
    Machine machine = machine_of(profile);
    machine.delays.of[DELAY_NODE_GAP] = NODE_GAP_US;
    machine.delays.of[DELAY_TO_HOST_FUNCTION] = profile->host.wake;
    if (costs->upload > 0 && costs->download > 0 && costs->crossing >= 1) {
        machine.profile.copy.up = costs->upload;
        machine.profile.copy.down = costs->download;
        machine.profile.copy.crossing = costs->crossing;
    }
    return machine;
}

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

static int earliest_first(const void *left, const void *right) {
    double a = ((const Interval *)left)->from;
    double b = ((const Interval *)right)->from;
    return (a > b) - (a < b);
}

static double page_faults_within(Trace *trace, Interval window) {
    if (trace->page_fault_count > 1)
        qsort(trace->page_faults, (size_t)trace->page_fault_count, sizeof(Interval),
              earliest_first);
    double time = 0;
    for (int i = 0; i < trace->page_fault_count; i++) {
        time += interval_length(interval_within(trace->page_faults[i], window));
        window.from = fmax(window.from, trace->page_faults[i].to);
    }
    return time;
}

static double longest_chain(const Plan *plan) {
    double *chain = NEW(double, plan->op_count);
    double longest = 0;
    Order *order = order_new(plan);
    for (int i = 0; i < plan->op_count; i++) {
        Edges edges = order_issue(order, i);
        for (const Edge *edge = edges.at; edge < edges.at + edges.count; edge++)
            if (edge->kind == EDGE_STREAM || edge->kind == EDGE_EVENT ||
                edge->kind == EDGE_DEPENDENCY)
                chain[i] = fmax(chain[i], chain[edge->earlier]);
        chain[i] += action_is_work(plan->ops[i].action) ? plan->ops[i].recorded.duration : 0;
        longest = fmax(longest, chain[i]);
    }
    order_free(order);
    free(chain);
    return longest;
}

static void prepare(Baseline *baseline, const TraceCosts *costs, Interval window) {
    Trace *trace = &baseline->trace;
    derive_delays(trace, &baseline->machine);
    derive_host_times(trace, &baseline->machine, window.from);
    derive_durations(trace, &baseline->machine.profile.device);
    baseline->traced = replay(&trace->plan, &baseline->machine);
    baseline->error = fabs(baseline->traced - interval_length(window));
    remove_tracing(&trace->plan, &baseline->machine, costs);
    baseline->time = replay(&trace->plan, &baseline->machine);
}

static void note_what_is_left_out(Recording *recording, int other_devices, int operations) {
    if (recording->processes > 1)
        recording_note(
            recording,
            "%d processes used CUDA, and on one GPU processes take turns unless MPS is on",
            recording->processes);
    if (other_devices > 0)
        recording_note(recording, "the findings cover %d GPUs, and the other figures the busiest",
                       other_devices + 1);
    if (operations > MOST_OPERATIONS_KEPT)
        recording_note(recording,
                       "the findings cover all %d operations, and the timeline's files keep %d",
                       operations, MOST_OPERATIONS_KEPT);
}

void explain(Recording *recording, const Profile *profile, const TraceCosts *costs,
             Explanation *explanation) {
    int others = 0;
    int busiest = recording_busiest_device(recording, &others);
    Baseline baseline = {trace_of(recording), .machine = machine_for(profile, costs)};
    Trace *trace = &baseline.trace;
    Interval window = choose_window(trace);
    *explanation =
        (Explanation){window, loading_before(trace, window.from), page_faults_within(trace, window),
                      .focus = (window.from + window.to) / 2};
    bool is_short = trace->plan.op_count <= MOST_OPERATIONS_KEPT;
    if (is_short)
        explanation->timeline = timeline_around(trace, &profile->device, 0);
    trace_narrow(trace, window);
    note_what_is_left_out(recording, others, trace->plan.op_count);
    explanation->activity = activity_of(trace, busiest, window);
    prepare(&baseline, costs, window);
    explanation->replay_error = 100 * baseline.error / fmax(1e-3, interval_length(window));
    if (isnan(baseline.time))
        recording_note(recording,
                       "the recorded waits contradict each other, so no fix could be tried");
    explanation->untraced = baseline.time;
    explanation->ideal = longest_chain(&trace->plan);
    find_fixes(&baseline, explanation);
    find_limit(&baseline, explanation);
    if (!is_short)
        explanation->timeline = timeline_around(trace, &profile->device, explanation->focus);
    trace_free(trace);
}
