// The ranks of a job need not begin or end their recordings together. Only what all of them
// recorded shows who waits for whom.
#include "explain/ranks/job.h"
#include "plan/thresholds.h"

static Interval recorded_by(const Trace *trace, int rank) {
    Trace own = trace_of_rank(trace, rank);
    Interval all = everything(&own);
    for (int i = 0; i < own.range_count; i++)
        all.from = fmin(all.from, own.ranges[i].when.from);
    plan_free(&own.plan);
    return all;
}

static double time_in_range(const Trace *trace, int rank, const char *name) {
    Trace own = trace_of_rank(trace, rank);
    double time = interval_length(span_of_ranges(&own, name));
    plan_free(&own.plan);
    return time;
}

int reference_rank(const Trace *trace, WindowChoice choice) {
    const Rank *ranks = trace->ranks.at;
    int chosen = 0;
    for (int i = 0; i < trace->ranks.count; i++)
        if (trace->times[ranks[i].first].called > trace->times[ranks[chosen].first].called)
            chosen = i;
    if (choice.kind != WINDOW_RANGE)
        return chosen;
    double to_beat = SLOWER_RANK * time_in_range(trace, chosen, choice.range);
    for (int i = 0; i < trace->ranks.count; i++) {
        double time = time_in_range(trace, i, choice.range);
        chosen = time > to_beat ? i : chosen;
        to_beat = fmax(to_beat, time);
    }
    return chosen;
}

int keep_common_passes(const Trace *trace, SteadyLoops *steady) {
    if (steady->longest == NONE)
        return 0;
    Passes *passes = &steady->loops[steady->longest];
    Interval common = ALL_TIME;
    double earliest = INFINITY;
    for (int i = 0; i < trace->ranks.count; i++) {
        Interval own = recorded_by(trace, i);
        common = interval_within(own, common);
        earliest = fmin(earliest, own.from);
    }
    int before = passes->count;
    while (passes->count > 1 &&
           interval_middle(time_of_pass(passes, passes->count - 1)) > common.to)
        passes->count--;
    int lost = before - passes->count;
    // The ranks that began early did their first pass's work before the window opens.
    double pass = median_pass(passes);
    if (passes->count > 1 && common.from - earliest > STAGGERED * pass &&
        passes->bounds[0] < common.from + pass / 2)
        passes_drop_first(passes, 1);
    if (passes->count < before)
        steady->main = time_of_passes(passes);
    return lost;
}
