// Machines' clocks disagree, but a collective ends at about the same moment on all its ranks. So a
// clock is set by the usual difference between those ends and the ends on a clock that is set.
#include <sys/param.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "plan/thresholds.h"
#include "recording/trace/series.h"

enum { FEWEST_PARTNERS_ONE_IN = 50 };
enum { MOST_COMPARED = 512, MOST_TRIED = 64, MOST_SKIPPED = 64, LONG_SERIES = 16 };

typedef struct {
    bool is_set;
    double offset;
    double *differences; // until then, the offsets that pairs of kernels suggest
    int count;
} Clock;

typedef struct {
    const Trace *trace;
    Clock *clocks;
} Setter;

static Clock *clock_of(const Setter *setter, const Series *series) {
    return &setter->clocks[setter->trace->ranks.at[series->rank].clock];
}

// Takes the differences between the ends of up to `most` pairs of kernels, with `own` starting
// `skip` kernels later. Gives their count, or 0 if too little of the two series would be paired.
static int compare_ends(const Trace *trace, const Series *set, const Series *own, int skip,
                        double *differences, int most) {
    int first = MAX(0, -skip);
    int pairs = MIN(set->count, own->count - skip) - first;
    int count = MIN(pairs, most);
    for (int i = 0; i < count; i++) {
        int at = first + (int)((int64_t)i * pairs / count);
        differences[i] = trace->times[set->ops[at]].end - trace->times[own->ops[at + skip]].end;
    }
    return 3 * pairs >= 2 * MIN(set->count, own->count) ? count : 0;
}

// Where groups are not named, some of the kernels compared are no partners. Only partners' ends
// keep a steady distance, so the closest third of the differences is believed. This sorts them.
static Interval steadiest(double *differences, int count) {
    int third = MAX(howmany(count, 3), MIN(count, FEWEST_REPEATS));
    Interval best = ALL_TIME;
    sort_values(differences, count);
    for (int i = 0; i + third <= count && third > 0; i++)
        if (differences[i + third - 1] - differences[i] < best.to - best.from)
            best = (Interval){differences[i], differences[i + third - 1]};
    return best;
}

static double unevenness(const Trace *trace, const Series *set, const Series *own, int skip) {
    double differences[MOST_TRIED];
    return interval_length(
        steadiest(differences, compare_ends(trace, set, own, skip, differences, MOST_TRIED)));
}

// Two recordings need not begin at the same collective. Their gaps are then alike only one way.
static int find_skip(const Trace *trace, const Series *set, const Series *own) {
    int best = 0;
    double to_beat = (unevenness(trace, set, own, 0) - CLOCK_SLACK_US) / 2;
    bool may_differ = set->count != own->count || own->count >= LONG_SERIES;
    for (int skip = -MOST_SKIPPED; skip <= MOST_SKIPPED && may_differ && to_beat > 0; skip++) {
        double found = unevenness(trace, set, own, skip);
        if (found < to_beat) {
            to_beat = found;
            best = skip;
        }
    }
    return best;
}

// The offset that the recordings' own clocks give.
static double stated_offset(const Trace *trace, int rank) {
    return trace->ranks.at[rank].began - trace->ranks.at->began;
}

static int fewest_partners(int compared) {
    return MAX(2 * FEWEST_REPEATS, compared / FEWEST_PARTNERS_ONE_IN);
}

// Gives the offsets that would make each pair end together, and their count.
static int compare_series(const Setter *setter, const Series *set, const Series *own,
                          double found[MOST_COMPARED]) {
    const Trace *trace = setter->trace;
    double base = clock_of(setter, set)->offset;
    int count = compare_ends(trace, set, own, 0, found, MOST_COMPARED);
    int agreeing = 0;
    for (int i = 0; i < count; i++)
        agreeing += fabs(found[i] + base - stated_offset(trace, own->rank)) <= CLOCK_SLACK_US;
    if (agreeing < fewest_partners(count))
        count = compare_ends(trace, set, own, find_skip(trace, set, own), found, MOST_COMPARED);
    for (int i = 0; i < count; i++)
        found[i] += base;
    return count;
}

// Compares each series whose clock is not set with the first whose clock is.
static void compare_with_set(const Setter *setter, const Kind *kind, bool needs_equal_counts) {
    const Series *end = kind->at + kind->count;
    const Series *set = kind->at;
    while (set < end && !clock_of(setter, set)->is_set)
        set++;
    for (const Series *own = kind->at; own < end && set < end; own++) {
        Clock *clock = clock_of(setter, own);
        if (clock->is_set || (needs_equal_counts && own->count != set->count))
            continue;
        double found[MOST_COMPARED];
        for (int i = 0, count = compare_series(setter, set, own, found); i < count; i++)
            PUSH(clock->differences, clock->count, found[i]);
    }
}

// Groups that are not named may also keep a steady distance, as when one is always late. Clocks are
// seldom far out, so a steady distance that is much nearer to what they say is believed instead.
static double likeliest_offset(double *differences, int count, double as_they_say) {
    Interval usual = steadiest(differences, count);
    double offset = (usual.from + usual.to) / 2;
    double to_beat = (fabs(offset - as_they_say) - CLOCK_SLACK_US) / 2;
    int fewest = fewest_partners(count);
    for (int i = 0; i + fewest <= count; i++) {
        double middle = differences[i + fewest / 2];
        if (differences[i + fewest - 1] - differences[i] <= CLOCK_SLACK_US &&
            fabs(middle - as_they_say) < to_beat) {
            to_beat = fabs(middle - as_they_say);
            offset = middle;
        }
    }
    return offset;
}

// Gives whether any clock was set.
static bool set_more_clocks(const Setter *setter, const Kinds *kinds, bool needs_equal_counts) {
    for (int i = 0; i < kinds->count; i++)
        compare_with_set(setter, &kinds->at[i], needs_equal_counts);
    bool has_set = false;
    for (int i = 0; i < setter->trace->ranks.count; i++) {
        Clock *clock = &setter->clocks[setter->trace->ranks.at[i].clock];
        if (clock->is_set || clock->count == 0)
            continue;
        double offset =
            likeliest_offset(clock->differences, clock->count, stated_offset(setter->trace, i));
        free(clock->differences);
        *clock = (Clock){.is_set = true, .offset = offset};
        has_set = true;
    }
    return has_set;
}

double *find_offsets(const Trace *trace, const Kinds *kinds) {
    Setter setter = {.trace = trace, .clocks = NEW(Clock, UINT16_MAX + 1)};
    double *offsets = NEW(double, trace->ranks.count);
    for (int i = 0; i < trace->ranks.count; i++) {
        Clock *clock = &setter.clocks[trace->ranks.at[i].clock];
        bool goes_on = !clock->is_set; // no collective links it to those before
        clock->is_set = true;
        while (goes_on)
            goes_on =
                set_more_clocks(&setter, kinds, true) || set_more_clocks(&setter, kinds, false);
        offsets[i] = clock->offset;
    }
    free(setter.clocks);
    return offsets;
}
