// Which ranks keep the others waiting, and where they spend the time that the others do not.
#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "explain/ranks/job.h"
#include "plan/thresholds.h"

// When a collective's kernels started, in the replay.
typedef struct {
    double *starts;
    int count;
    int last; // the kernel that started last
} Arrivals;

static Arrivals *find_arrivals(const Plan *plan, const OpTimes *times) {
    Arrivals *all = NEW(Arrivals, plan->collective_count);
    for (int i = 0; i < plan->op_count; i++) {
        if (op_collective(plan, &plan->ops[i]) == NONE)
            continue;
        Arrivals *own = &all[plan->ops[i].slot];
        own->last = own->count == 0 || times[i].start > times[own->last].start ? i : own->last;
        if (!plan->ops[i].leaves_early)
            PUSH(own->starts, own->count, times[i].start);
    }
    return all;
}

// The last rank is late by the time since the median of those that waited for it.
static void charge_lateness(const Trace *trace, const OpTimes *times, RankRow *rows) {
    Arrivals *all = find_arrivals(&trace->plan, times);
    for (Arrivals *own = all; own < all + trace->plan.collective_count; own++) {
        if (own->count > 1) {
            sort_values(own->starts, own->count);
            double late = own->starts[own->count - 1] - median(own->starts, own->count - 1);
            RankRow *last = &rows[rank_at(trace, own->last)];
            last->last_count += late > CLOCK_SLACK_US;
            last->late += late;
        }
        free(own->starts);
    }
    free(all);
}

static void add_up_kernels(const Trace *trace, const OpTimes *times, const Rank *rank,
                           RankRow *row) {
    for (int i = rank->first; i < rank->end; i++) {
        const Op *op = &trace->plan.ops[i];
        if (op->action != DO_KERNEL || !op_communicates(&trace->plan, op))
            continue;
        row->collectives += op_collective(&trace->plan, op) != NONE;
        row->moving += op->recorded.duration;
        row->waiting += fmax(0, times[i].end - times[i].start - op->recorded.duration);
    }
}

static bool is_a_ranks_own(const Place *place) {
    return place->cause != CAUSE_COMMUNICATION && place->cause != CAUSE_WAIT;
}

// How far two ranks' windows may differ by chance, going by the passes of those that are not slow.
static double chance_difference(const Job *job, const bool *is_slow) {
    double squares = 0;
    int count = 0;
    for (int i = 0; i < job->count; i++) {
        Passes replayed = {.bounds = job->ranks[i].pass_ends, .count = job->ranks[i].passes.count};
        if (!is_slow[i] && replayed.bounds && replayed.count > 1) {
            double deviation = deviation_of_passes(&replayed);
            squares += deviation * deviation * replayed.count;
            count++;
        }
    }
    return count > 0 ? BEYOND_CHANCE * sqrt(2 * squares / count) : 0;
}

// A rank may come late only because it waited for another, so the ranks are told apart by their
// times alone. The slow ones lie above the widest gap between those. Gives whether there are any.
static bool find_slow_ranks(const Job *job, bool *is_slow) {
    double times[MOST_RANKS];
    for (int i = 0; i < job->count; i++)
        times[i] = job->ranks[i].time;
    sort_values(times, job->count);
    Interval gap = {0, 0};
    for (int i = 1; i < job->count; i++)
        if (times[i] - times[i - 1] > interval_length(gap))
            gap = (Interval){times[i - 1], times[i]};
    for (int i = 0; i < job->count; i++)
        is_slow[i] = job->ranks[i].time >= gap.to;
    return interval_length(gap) >
           fmax(SLOWER_BY * job->whole->time, chance_difference(job, is_slow));
}

// A slow rank spends more than the others. Where none is, the path picks up each one's slow
// moments.
static double excess_at(const Spending *spending, int group, int rank, const bool *is_slow) {
    double on_path = 0;
    for (int other = 0; other < spending->ranks; other++)
        on_path += spending->on_path[spent_at(spending, group, other)];
    double own = spending->in_all[spent_at(spending, group, rank)];
    double spent = is_slow[rank] ? own : on_path;
    return on_path > 0 && own > 0 ? spent - usually_spent(spending, group, is_slow) : 0;
}

static void name_excess(const Places *places, const Spending *spending, int rank,
                        const bool *is_slow, RankRow *row) {
    bool *is_done = NEW(bool, places->group_count);
    const Place *worst = NULL;
    for (const Place *place = places->at + PLACE_BETWEEN + 1; place < places->at + places->count;
         place++) {
        double excess = !is_done[place->group] && is_a_ranks_own(place)
                            ? excess_at(spending, place->group, rank, is_slow)
                            : 0;
        is_done[place->group] = true;
        if (excess > row->excess) {
            row->excess = excess;
            worst = place;
        }
    }
    free(is_done);
    if (!worst)
        return;
    row->cause = worst->cause;
    SET_TEXT(row->name, "%s%s", worst->is_before ? BEFORE : "", worst->name);
    if (worst->range != NONE)
        SET_TEXT(row->range, "%s", places->trace->plan.names->at[worst->range]);
    const Site *site = worst->site == NONE ? NULL : &places->trace->sites[worst->site];
    SET_TEXT(row->file, "%s", site ? site->file : "");
    row->line = site && site->line > 0 ? site->line : NONE;
}

static double saving_if_usual(const Job *job, const Places *places, const Spending *spending,
                              const bool *is_slow) {
    double *usual = NEW(double, places->group_count);
    for (int group = 0; group < places->group_count; group++)
        usual[group] = usually_spent(spending, group, is_slow);
    Plan plan = plan_copy(&places->trace->plan);
    double *factors = unit_factors(places);
    for (int rank = 0; rank < job->count; rank++) {
        if (!is_slow[rank])
            continue;
        for (int i = PLACE_BETWEEN + 1; i < places->count; i++) {
            int group = places->at[i].group;
            double own = spending->in_all[spent_at(spending, group, rank)];
            factors[i] =
                own > usual[group] && is_a_ranks_own(&places->at[i]) ? usual[group] / own : 1;
        }
        scale_rank(places, &plan, factors, rank);
    }
    double saving = fmax(0, job->whole->time - replay(&plan, &job->whole->machine));
    plan_free(&plan);
    free(factors);
    free(usual);
    return saving;
}

void describe_ranks(const Job *job, const Places *places, const Spending *spending,
                    RankRows *rows) {
    const Trace *trace = &job->whole->trace;
    OpTimes *times = job->count > 1 ? simulate_plan(&trace->plan, &job->whole->machine) : NULL;
    if (!times)
        return;
    bool is_slow[MOST_RANKS];
    double if_usual =
        find_slow_ranks(job, is_slow) ? saving_if_usual(job, places, spending, is_slow) : 0;
    bool has_slow = if_usual >= SLOWER_BY * job->whole->time;
    if (!has_slow)
        memset(is_slow, 0, sizeof is_slow);
    rows->count = job->count;
    for (int i = 0; i < job->count; i++) {
        const Rank *rank = &trace->ranks.at[i];
        rows->at[i] = (RankRow){.rank = rank->number,
                                .world = trace->ranks.world,
                                .gpu = rank->gpu,
                                .process = trace->pids[rank->process],
                                .on_path = job->on_path[i],
                                .alone = job->ranks[i].time,
                                .if_usual = is_slow[i] ? if_usual : NAN,
                                .cause = (Cause)NONE,
                                .line = NONE};
        if (rank->source != NONE)
            SET_TEXT(rows->at[i].source, "%s", trace->plan.names->at[rank->source]);
        add_up_kernels(trace, times, rank, &rows->at[i]);
        if (is_slow[i] || (!has_slow && i == job->lead))
            name_excess(places, spending, i, is_slow, &rows->at[i]);
    }
    charge_lateness(trace, times, rows->at);
    free(times);
}

const RankRow *slowest_rank(const RankRows *rows) {
    const RankRow *worst = rows->at;
    for (const RankRow *row = rows->at; row < rows->at + rows->count; row++)
        worst = row->alone > worst->alone ? row : worst;
    return worst;
}
