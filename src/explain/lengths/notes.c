// Says what a recording lacks, and how to record it.
#include "base/alloc.h"
#include "base/stats.h"
#include "explain/lengths/baseline.h"
#include "plan/blocking.h"

// `nameless` waits do not even name their own stream.
static const char *option_for_waits(const Trace *trace, int nameless) {
    if (trace->recorder == BY_NSIGHT && trace->lacks.events)
        return ". Nsight Systems records them with --cuda-event-trace=true, though NVIDIA warns "
               "that this can make streams wait for each other";
    if (trace->recorder == BY_PYTORCH && nameless > 0)
        return ". The profiler records more of them with "
               "experimental_config=torch.profiler._ExperimentalConfig(enable_cuda_sync_events="
               "True)";
    return "";
}

static void note_missing_launches(Recording *recording, const Plan *plan) {
    bool *has_begun = NEW(bool, plan->stream_count); // with work whose launch was recorded
    int early = 0;
    int lost = 0;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (action_is_work(op->action)) {
            lost += op->unseen && has_begun[op->stream];
            early += op->unseen && !has_begun[op->stream];
            has_begun[op->stream] |= !op->unseen;
        }
    free(has_begun);
    if (early > 0)
        recording_note(recording,
                       "the first %s no recorded launch, and starting the profiler a pass earlier "
                       "would record %s",
                       early == 1 ? "kernel or copy has"
                                  : label("%d kernels or copies have", early).text,
                       early == 1 ? "it" : "them");
    if (lost > 0)
        recording_note(
            recording,
            "the profiler left out the launch of %d kernel%s or cop%s, so no fix touches %s", lost,
            plural(lost), lost == 1 ? "y" : "ies", lost == 1 ? "it" : "them");
}

static void note_missing_waits(Recording *recording, const Trace *trace) {
    int unknown = 0;
    int nameless = 0;
    for (const Op *op = trace->plan.ops; op < trace->plan.ops + trace->plan.op_count; op++) {
        unknown += op->target_unknown && (op->action == DO_WAIT || op->action == DO_CALL);
        nameless += op->target_unknown && op->action == DO_CALL;
    }
    if (trace->lacks.all_waits && trace->plan.op_count > 1)
        recording_note(recording, "no wait, event or synchronization was recorded, as in a "
                                  "filtered file, so the host's gaps may hide some");
    if (unknown > 0)
        recording_note(recording,
                       "%d wait%s between streams name%s no recorded event, so each is taken to be "
                       "for all the work that had ended%s",
                       unknown, plural(unknown), unknown == 1 ? "s" : "",
                       option_for_waits(trace, nameless));
}

static double percent_of_launches_lost(const Plan *plan) {
    int lost = 0;
    int recorded = 0;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        lost += op->lost;
        recorded += (op->action == DO_KERNEL && !op->node) || op->action == DO_GRAPH;
    }
    return 100 * lost / fmax(1, lost + recorded);
}

// A launch that fails leaves no kernel either, so a few say nothing.
void note_lost_kernels(Recording *recording, const Trace *trace) {
    double percent = percent_of_launches_lost(&trace->plan);
    if (percent >= 1)
        recording_note(recording, "%.0f%% of the launches left no record of their kernels%s",
                       percent, trace->recorder == BY_STREAMLAB ? ". " OWN_PROFILER_HINT : "");
}

// When all the GPUs' work ended, in order. Free the list.
static double *ends_of_work(const Trace *trace, int *count) {
    double *ends = NEW(double, trace->plan.op_count);
    for (int i = 0; i < trace->plan.op_count; i++)
        if (action_is_work(trace->plan.ops[i].action) && !isnan(trace->times[i].end))
            ends[(*count)++] = trace->times[i].end;
    sort_values(ends, *count);
    return ends;
}

static double last_end_by(const double *ends, int count, double time) {
    int after = 0;
    for (int end = count; after < end;) {
        int middle = (after + end) / 2;
        if (ends[middle] <= time)
            after = middle + 1;
        else
            end = middle;
    }
    return after > 0 ? ends[after - 1] : -INFINITY;
}

// The most that one thread waits after all the recorded work has ended. A host function or a wait
// for a value may hold a stream for any length of time, and leaves no times in some recordings.
static double unexplained_waiting(const Trace *trace) {
    const Plan *plan = &trace->plan;
    int count = 0;
    double *ends = NULL;
    double *waited = NEW(double, plan->thread_count);
    bool *may_be_held = NEW(bool, plan->thread_count);
    double longest = 0;
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        may_be_held[op->thread] |= op->action == DO_HOST_FUNCTION || op->action == DO_WAIT_VALUE;
        if (!action_only_waits(op->action) || may_be_held[op->thread] ||
            !(op->recorded.tail > LONGEST_WAKING_US))
            continue;
        ends = ends ? ends : ends_of_work(trace, &count);
        double returned = trace->times[i].returned;
        double idle =
            fmin(op->recorded.tail, returned - last_end_by(ends, count, returned + CLOCK_SLACK_US));
        waited[op->thread] += idle > LONGEST_WAKING_US ? idle : 0;
        longest = fmax(longest, waited[op->thread]);
    }
    free(ends);
    free(waited);
    free(may_be_held);
    return longest;
}

LostWork lost_work_in(const Trace *trace, Interval window) {
    return (LostWork){.launches = percent_of_launches_lost(&trace->plan),
                      .waiting =
                          100 * unexplained_waiting(trace) / fmax(1, interval_length(window))};
}

void note_gaps(Recording *recording, const Trace *trace) {
    note_missing_launches(recording, &trace->plan);
    note_missing_waits(recording, trace);
    if (trace->lacks.stacks)
        recording_note(recording, "an earlier release made this recording and took few stacks, so "
                                  "the callers in the tree may be wrong. Trace the program again");
    if (trace->recorder == BY_PYTORCH && trace->site_count == 0)
        recording_note(recording, "the profile has no stacks, so none of your functions is named. "
                                  "The profiler records them with with_stack=True");
}
