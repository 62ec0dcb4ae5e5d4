#include "explain/account/spending.h"

#include "base/alloc.h"
#include "base/stats.h"
#include "plan/thresholds.h"
#include "recording/rank.h"

static void spend(Spending *spending, const Places *places, int place, int rank, double time) {
    if (places->at[place].cause != CAUSE_WAIT && time > 0)
        spending->in_all[spent_at(spending, places->at[place].group, rank)] += time;
}

Spending spending_of(const Places *places) {
    const Trace *trace = places->trace;
    size_t count = (size_t)places->group_count * (size_t)trace->ranks.count;
    Spending spending = {
        .ranks = trace->ranks.count, .in_all = NEW(double, count), .on_path = NEW(double, count)};
    for (int rank = 0; rank < spending.ranks; rank++)
        for (int i = trace->ranks.at[rank].first; i < trace->ranks.at[rank].end; i++) {
            const OpPlaces *own = &places->of[i];
            Recorded recorded = trace->plan.ops[i].recorded;
            for (int part = own->first_part; part < own[1].first_part; part++)
                spend(&spending, places, places->parts[part].place, rank, places->parts[part].time);
            spend(&spending, places, own->call, rank, recorded.call);
            if (own->work > PLACE_BETWEEN)
                spend(&spending, places, own->work, rank, recorded.duration);
            if (own->late != NONE)
                spend(&spending, places, own->late, rank, recorded.late);
        }
    return spending;
}

void spending_free(Spending *spending) {
    free(spending->in_all);
    free(spending->on_path);
}

double usually_spent(const Spending *spending, int group, const bool *is_left_out) {
    double others[MOST_RANKS];
    int count = 0;
    for (int rank = 0; rank < spending->ranks; rank++)
        if (!is_left_out[rank])
            others[count++] = spending->in_all[spent_at(spending, group, rank)];
    return median(others, count);
}

int rank_at_fault(const Spending *spending, int group) {
    const double *on_path = &spending->on_path[spent_at(spending, group, 0)];
    double all = 0;
    int most = 0;
    for (int rank = 0; rank < spending->ranks; rank++) {
        all += on_path[rank];
        most = on_path[rank] > on_path[most] ? rank : most;
    }
    const double *in_all = &spending->in_all[spent_at(spending, group, 0)];
    bool is_alone = spending->ranks > 1 && on_path[most] >= ONE_RANKS_SHARE * all;
    for (int other = 0; other < spending->ranks && is_alone; other++)
        is_alone = other == most || in_all[most] > SLOWER_RANK * in_all[other];
    return is_alone ? most : NONE;
}
