// Which ranks keep the others waiting, and where they spend the time that the others do not.
#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "explain/job.h"

// When its kernels came, in the replay.
typedef struct {
    double *starts;
    int count;
    int last; // that kernel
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
            RankRow *last = &rows[member_at(trace, own->last)];
            last->last_count += late > CLOCK_SLACK_US;
            last->late += late;
        }
        free(own->starts);
    }
    free(all);
}

static void add_up_kernels(const Trace *trace, const OpTimes *times, const Member *member,
                           RankRow *row) {
    for (int i = member->first; i < member->end; i++) {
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

// A rank that is slow throughout spends more than the others. One that is slow now and then may
// not, but the path picks up its slow moments.
static double excess_at(const Spending *spending, int group, int member) {
    double on_path = 0;
    for (int other = 0; other < spending->members; other++)
        on_path += spending->on_path[spent_at(spending, group, other)];
    return fmax(spending->in_all[spent_at(spending, group, member)], on_path) -
           others_spend(spending, group, member);
}

static void name_excess(const Places *places, const Spending *spending, int member, RankRow *row) {
    bool *is_done = NEW(bool, places->group_count);
    const Place *worst = NULL;
    for (const Place *place = places->at + PLACE_BETWEEN + 1; place < places->at + places->count;
         place++) {
        bool holds_path = spending->on_path[spent_at(spending, place->group, member)] > 0;
        double excess = !is_done[place->group] && holds_path && is_a_ranks_own(place)
                            ? excess_at(spending, place->group, member)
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
                              int member) {
    double *factors = unit_factors(places);
    for (int i = PLACE_BETWEEN + 1; i < places->count; i++) {
        int group = places->at[i].group;
        double own = spending->in_all[spent_at(spending, group, member)];
        if (own > 0 && is_a_ranks_own(&places->at[i]))
            factors[i] = fmin(1, others_spend(spending, group, member) / own);
    }
    return fmax(0, job->whole->time - replay_scaled(places, &job->whole->machine, factors, member));
}

void describe_ranks(const Job *job, const Places *places, const Spending *spending,
                    RankRows *rows) {
    const Trace *trace = &job->whole->trace;
    OpTimes *times = job->count > 1 ? simulate_plan(&trace->plan, &job->whole->machine) : NULL;
    if (!times)
        return;
    rows->count = job->count;
    for (int i = 0; i < job->count; i++) {
        const Member *member = &trace->members.at[i];
        rows->at[i] = (RankRow){.rank = member->rank,
                                .gpu = member->gpu,
                                .process = trace->pids[member->process],
                                .on_path = job->on_path[i],
                                .alone = job->ranks[i].time,
                                .if_usual = NAN,
                                .cause = (Cause)NONE,
                                .line = NONE};
        add_up_kernels(trace, times, member, &rows->at[i]);
        name_excess(places, spending, i, &rows->at[i]);
    }
    charge_lateness(trace, times, rows->at);
    free(times);
    int worst = (int)(latest_rank(rows) - rows->at);
    rows->at[worst].if_usual = saving_if_usual(job, places, spending, worst);
}

const RankRow *latest_rank(const RankRows *rows) {
    const RankRow *worst = rows->at;
    for (const RankRow *row = rows->at; row < rows->at + rows->count; row++)
        worst = row->late > worst->late ? row : worst;
    return worst;
}
