#include "explain/lengths/baseline.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "explain/lengths/derive.h"
#include "explain/lengths/host.h"
#include "plan/thresholds.h"

enum { MOST_LAUNCHES_SAMPLED = 4096 };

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

// The calls that a fix adds cost what the profile says, for a host whose launches cost what this
// one's do.
static void match_the_host(const Plan *plan, Profile *profile) {
    double launches[MOST_LAUNCHES_SAMPLED];
    int count = 0;
    for (int i = plan->op_count - 1; i >= 0 && count < MOST_LAUNCHES_SAMPLED; i--) {
        const Op *op = &plan->ops[i];
        if (op->action == DO_KERNEL && !op->node && !op->unseen && !op->loads &&
            !isnan(op->recorded.call))
            launches[count++] = op->recorded.call;
    }
    double ratio = count < FEWEST_REPEATS ? 1 : median(launches, count) / profile->host.launch;
    double *costs[] = {&profile->host.launch,     &profile->host.copy,
                       &profile->host.memset,     &profile->host.sync,
                       &profile->host.graph,      &profile->host.graph_branch,
                       &profile->host.graph_join, &profile->host.graph_copy};
    for (int i = 0; i < COUNT_OF(costs); i++)
        *costs[i] *= ratio;
}

const char *const assumption_names[] = {"gaps", "hand-overs", "no-waits", NULL};
ONE_ROW_EACH(assumption_names, ASSUMPTION_KINDS);

// PyTorch's backward pass is known to hand over, and so is any helper that samples show. Any other
// thread only seems to.
static bool is_guessed_hand_over(const Trace *trace, int op) {
    int waker = trace->plan.ops[op].woken_by;
    return waker != NONE && !trace->slices[trace->plan.ops[op].thread].master &&
           !trace->slices[trace->plan.ops[waker].thread].master &&
           !scope_of(trace, trace->origins[op].scope)->in_backward &&
           !scope_of(trace, trace->origins[waker].scope)->in_backward;
}

static void model_the_host(Baseline *baseline) {
    const Trace *trace = &baseline->trace;
    double longest = baseline->longest_dispatch = longest_dispatch(trace);
    Assumption *gaps = &baseline->assumed[ASSUMED_GAPS];
    Assumption *hand_overs = &baseline->assumed[ASSUMED_HAND_OVERS];
    *gaps = (Assumption){.kind = ASSUMED_GAPS};
    *hand_overs = (Assumption){.kind = ASSUMED_HAND_OVERS, .time = NAN};
    baseline->assumed[ASSUMED_NO_WAITS] =
        (Assumption){.kind = ASSUMED_NO_WAITS,
                     .count = trace->lacks.all_waits && trace->plan.op_count > 1,
                     .time = NAN};
    for (int i = 0; i < trace->plan.op_count; i++) {
        Op *op = &trace->plan.ops[i];
        Gap gap = gap_before(trace, i);
        op->recorded.dispatch = (float)gap.of[DOING_DISPATCH];
        op->recorded.own_work = own_work_in(gap, longest);
        hand_overs->count += is_guessed_hand_over(trace, i);
        if (op->unseen || op->recorded.gap < longest / 4)
            continue;
        double doubt = own_work_in(gap, longest / 2) - own_work_in(gap, 2 * longest);
        gaps->count += doubt >= 1;
        gaps->time += doubt;
    }
}

void replay_baseline(Baseline *baseline) {
    const Plan *plan = &baseline->trace.plan;
    OpTimes *times = NULL;
    baseline->path = critical_legs(plan, &baseline->machine, &times);
    baseline->time = baseline->path.end;
    baseline->pass_ends = times ? pass_boundaries(&baseline->passes, plan, times, 0) : NULL;
    free(times);
}

Baseline baseline_of(Trace part, Interval window, Passes passes, const Profile *profile,
                     const TraceCosts *costs) {
    Baseline baseline = {part, machine_for(profile, costs), window, .passes = passes};
    Trace *trace = &baseline.trace;
    for (int i = 0; i < trace->plan.op_count; i++)
        trace->plan.ops[i].origin = i;
    derive_delays(trace, &baseline.machine);
    derive_host_times(trace, &baseline.machine, window.from);
    baseline.lost_work = lost_work_in(trace, window);
    derive_durations(trace, &baseline.machine.profile.device);
    KeptDelays kept = keep_delays(trace, &baseline.machine);
    // Another process may go on to the window's end after this part has finished.
    double recorded = fmax(0, plan_end(&trace->plan, trace->times) - window.from);
    baseline.traced = replay(&trace->plan, &baseline.machine);
    baseline.kept = kept.all;
    baseline.error = fabs(baseline.traced - recorded) + kept.unexplained;
    baseline.tracing = costs->launch * remove_tracing(trace, &baseline.machine, costs);
    note_repeats(trace, &passes);
    model_the_host(&baseline);
    match_the_host(&trace->plan, &baseline.machine.profile);
    replay_baseline(&baseline);
    return baseline;
}

void baseline_free(Baseline *baseline) {
    passes_free(&baseline->passes);
    free(baseline->path.at);
    free(baseline->pass_ends);
}
