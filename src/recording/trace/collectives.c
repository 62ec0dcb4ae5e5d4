// Which kernels of different ranks are one collective. Every rank of a group issues its collectives
// in the same order, so they are matched by that. Where the counts or the times say otherwise, as
// with groups that the recording does not name, kernels that end together are matched.
#include <sys/param.h>

#include "base/units.h"
#include "plan/thresholds.h"
#include "recording/rank.h"
#include "recording/trace/builder.h"
#include "recording/trace/series.h"

#define FAR_APART_US 600e6 // clocks that are set over a network agree far better than this

typedef struct {
    Trace *trace;
    // By rank:
    int leaders[MOST_RANKS];  // another that it shares a collective with, or itself
    int shared[MOST_RANKS];   // its kernels of a kind that another rank has too
    int overlaps[MOST_RANKS]; // and those of them that ran beside their partners
} Matcher;

static int leader_of(const Matcher *matcher, int rank) {
    while (matcher->leaders[rank] != rank)
        rank = matcher->leaders[rank];
    return rank;
}

static double last_start(const Trace *trace, const int *ops, int count) {
    double last = -INFINITY;
    for (int i = 0; i < count; i++)
        last = fmax(last, trace->times[ops[i]].start);
    return last;
}

// A root's broadcast or a small send can end before the other side has come.
static bool ends_before(const Trace *trace, int op, double time) {
    return trace->times[op].end + CLOCK_SLACK_US < time;
}

static void add_collective(Matcher *matcher, const int *ops, int count) {
    Trace *trace = matcher->trace;
    double last = last_start(trace, ops, count);
    int number = trace->plan.collective_count++;
    for (int i = 0; i < count; i++) {
        int rank = rank_at(trace, ops[i]);
        trace->plan.ops[ops[i]].slot = number;
        trace->plan.ops[ops[i]].leaves_early = ends_before(trace, ops[i], last);
        matcher->overlaps[rank]++;
        matcher->leaders[leader_of(matcher, rank)] = leader_of(matcher, rank_at(trace, ops[0]));
    }
}

// A turn is the nth kernel of each series.
static void take_turn(const Kind *kind, int turn, int *ops) {
    for (int i = 0; i < kind->count; i++)
        ops[i] = kind->at[i].ops[turn];
}

static bool has_equal_series(const Kind *kind) {
    for (int i = 1; i < kind->count; i++)
        if (kind->at[i].count != kind->at->count)
            return false;
    return true;
}

// Whether in most turns all the kernels ran at once.
static bool agrees_in_order(const Trace *trace, const Kind *kind) {
    int agreeing = 0;
    for (int turn = 0; turn < kind->at->count; turn++) {
        int ops[MOST_RANKS];
        take_turn(kind, turn, ops);
        double last = last_start(trace, ops, kind->count);
        bool agrees = true;
        for (int i = 0; i < kind->count; i++)
            agrees &= !ends_before(trace, ops[i], last);
        agreeing += agrees;
    }
    return 4 * agreeing >= 3 * kind->at->count;
}

static void match_by_order(Matcher *matcher, const Kind *kind) {
    for (int turn = 0; turn < kind->at->count; turn++) {
        int ops[MOST_RANKS];
        take_turn(kind, turn, ops);
        add_collective(matcher, ops, kind->count);
    }
}

// NULL once its turns are over.
static const OpTimes *next_of(const Trace *trace, const Series *series, int turn) {
    return turn < series->count ? &trace->times[series->ops[turn]] : NULL;
}

// Takes the kernel that ends first, with each other rank's next if that ends with it. Gives their
// count.
static int take_together(const Trace *trace, const Kind *kind, int *turns, int *ops) {
    double first_end = INFINITY;
    for (int i = 0; i < kind->count; i++)
        if (next_of(trace, &kind->at[i], turns[i]))
            first_end = fmin(first_end, next_of(trace, &kind->at[i], turns[i])->end);
    double last_to_start = -INFINITY;
    for (int i = 0; i < kind->count; i++) {
        const OpTimes *own = next_of(trace, &kind->at[i], turns[i]);
        if (own && own->start <= first_end + CLOCK_SLACK_US)
            last_to_start = fmax(last_to_start, own->start);
    }
    double slack = fmax(ENDS_TOGETHER_US, (first_end - last_to_start) / 4);
    int count = 0;
    for (int i = 0; i < kind->count; i++) {
        const OpTimes *own = next_of(trace, &kind->at[i], turns[i]);
        if (own && own->start <= last_to_start && own->end <= first_end + slack)
            ops[count++] = kind->at[i].ops[turns[i]++];
    }
    return count;
}

// Gives how many kernels have partners. With no matcher, it only counts them.
static int match_by_time(const Trace *trace, const Kind *kind, Matcher *matcher) {
    int turns[MOST_RANKS] = {0};
    int ops[MOST_RANKS];
    int matched = 0;
    for (int count = 0; (count = take_together(trace, kind, turns, ops)) > 0;) {
        matched += count > 1 ? count : 0;
        if (count > 1 && matcher)
            add_collective(matcher, ops, count);
    }
    return matched;
}

// Groups that run the same program issue the same collectives, each at its own times.
static int match_within_turns(const Trace *trace, const Kind *kind, Matcher *matcher) {
    int matched = 0;
    for (int turn = 0; turn < kind->at->count; turn++) {
        Series single[MOST_RANKS];
        for (int i = 0; i < kind->count; i++)
            single[i] = (Series){kind->at[i].rank, kind->at[i].ops + turn, 1};
        matched += match_by_time(trace, &(Kind){single, kind->count}, matcher);
    }
    return matched;
}

static void match_kind(Matcher *matcher, const Kind *kind) {
    const Trace *trace = matcher->trace;
    bool are_equal = has_equal_series(kind);
    if (are_equal && agrees_in_order(trace, kind))
        match_by_order(matcher, kind);
    else if (are_equal &&
             4 * match_within_turns(trace, kind, NULL) >= 3 * kind->count * kind->at->count)
        match_within_turns(trace, kind, matcher);
    else
        match_by_time(trace, kind, matcher);
}

// The largest set of ranks that meet each other in a fair part of their collectives.
static void find_the_job(const Matcher *matcher, bool is_kept[MOST_RANKS]) {
    int count = matcher->trace->ranks.count;
    int sizes[MOST_RANKS] = {0};
    int largest = 0;
    for (int i = 0; i < count; i++) {
        is_kept[i] = 3 * matcher->overlaps[i] >= matcher->shared[i];
        if (is_kept[i] && ++sizes[leader_of(matcher, i)] > sizes[largest])
            largest = leader_of(matcher, i);
    }
    for (int i = 0; i < count; i++)
        is_kept[i] = sizes[largest] > 0 ? is_kept[i] && leader_of(matcher, i) == largest : i == 0;
}

static void note_absences(Ranks *ranks, const bool *is_kept, Recording *recording) {
    int apart[MOST_RANKS];
    int count = 0;
    for (int i = 0; i < ranks->count; i++)
        if (!is_kept[i])
            apart[count++] = ranks->at[i].number;
    if (count > 0)
        recording_note(recording,
                       "%s %s left out, as %s collectives do not meet the others'. %s of "
                       "another group, another run or other steps",
                       ranks_text(apart, count).text, count == 1 ? "is" : "are",
                       count == 1 ? "its" : "their", count == 1 ? "It may be" : "They may be");
    int world = ranks->world = MAX(ranks->world, ranks->at[ranks->count - 1].number + 1);
    if (ranks->count < world)
        recording_note(recording,
                       "%d of the job's %d ranks %s missing, and a wait for one of those counts as "
                       "communication",
                       world - ranks->count, world, world - ranks->count == 1 ? "is" : "are");
}

// Only PyTorch's profiler goes by the time of day.
static void note_distant_clocks(const Trace *trace, const double *offsets, Recording *recording) {
    const Rank *ranks = trace->ranks.at;
    for (int i = 1; i < trace->ranks.count && trace->recorder == BY_PYTORCH; i++) {
        double apart = fabs(ranks[i].began - offsets[i] - ranks->began + *offsets);
        if (apart > FAR_APART_US) {
            recording_note(recording,
                           "the clocks of ranks %d and %d are %s apart, so check that their files "
                           "are from one run",
                           ranks->number, ranks[i].number, about_time(apart).text);
            return;
        }
    }
}

static void match_and_choose(Trace *trace, const Kinds *kinds, Recording *recording) {
    Matcher matcher = {.trace = trace};
    for (int i = 0; i < trace->ranks.count; i++)
        matcher.leaders[i] = i;
    for (const Kind *kind = kinds->at; kind < kinds->at + kinds->count; kind++) {
        if (kind->count == 1)
            continue;
        for (int i = 0; i < kind->count; i++)
            matcher.shared[kind->at[i].rank] += kind->at[i].count;
        match_kind(&matcher, kind);
    }
    bool is_kept[MOST_RANKS] = {0};
    find_the_job(&matcher, is_kept);
    note_absences(&trace->ranks, is_kept, recording);
    keep_ranks(trace, is_kept);
}

void join_ranks(Trace *trace, Recording *recording) {
    Ranks *ranks = &trace->ranks;
    find_ops_of_ranks(trace);
    for (int i = 0; i < ranks->count; i++)
        move_rank(trace, i, -ranks->at[i].shift);
    Kinds kinds = kinds_of(trace);
    double *offsets = find_offsets(trace, &kinds);
    for (int i = 0; i < ranks->count; i++)
        move_rank(trace, i, offsets[i]);
    trace->profiled.from -= ranks->at->shift; // the first rank's calls set it
    trace->profiled.to -= ranks->at->shift;
    note_distant_clocks(trace, offsets, recording);
    match_and_choose(trace, &kinds, recording);
    kinds_free(&kinds);
    free(offsets);
}
