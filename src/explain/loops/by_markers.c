// A loop shows as a marker: a kind of launch that comes once in each turn, with like launches in
// between. This finds the markers, and the turns that each one marks.
#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "explain/loops/turns.h"

enum { MOST_TRIED = 64, MOST_TRIED_ALIKE = 2 };

typedef struct {
    Sorting sorting;
    const int *marks; // its launches, where they come at even steps
    int count, step;
    int promise; // the most that its turns can hold
} Marker;

typedef struct {
    Marker *at;
    int count;
} Markers;

// Narrows the marker to the run of marks that holds the most. `is_like` is for the launches from
// each mark to the next.
static void keep_best_run(Marker *marker, const bool *is_like) {
    const int *marks = marker->marks;
    int steps = marker->count - 1;
    *marker = (Marker){.sorting = marker->sorting, .marks = marks, .step = marker->step};
    for (int i = 0, first = 0, held = 0; i < steps; i++) {
        held += (marks[i + 1] - marks[i]) * (is_like[i] ? 1 : -PRICE_OF_UNLIKE);
        if (held <= 0) {
            held = 0;
            first = i + 1;
        } else if (held > marker->promise) {
            marker->promise = held;
            marker->marks = marks + first;
            marker->count = i + 2 - first;
        }
    }
}

static Marker marker_of(Sorting sorting, const int *marks, int count) {
    double *steps = NEW(double, count);
    bool *is_like = NEW(bool, count);
    for (int i = 1; i < count; i++)
        steps[i - 1] = marks[i] - marks[i - 1];
    sort_values(steps, count - 1);
    Marker marker = {sorting, marks, count, .step = (int)steps[(count - 2) / 2]};
    for (int i = 1; i < count; i++)
        is_like[i - 1] = steps_are_alike(marks[i] - marks[i - 1], marker.step);
    keep_best_run(&marker, is_like);
    marker.promise += marker.step; // the turn that the first and the last mark share
    free(steps);
    free(is_like);
    return marker;
}

// `marks` gets the launches, kind by kind.
static void add_markers(Markers *markers, const Launches *launches, Sorting sorting, Stretch within,
                        int *marks) {
    const int *kinds = launches->kinds[sorting];
    int kind_count = launches->kind_counts[sorting];
    int *ends = NEW(int, kind_count + 1);
    for (int i = within.first; i < within.end; i++)
        ends[kinds[i] + 1]++;
    for (int kind = 0; kind < kind_count; kind++)
        ends[kind + 1] += ends[kind];
    for (int i = within.first; i < within.end; i++)
        marks[ends[kinds[i]]++] = i;
    for (int kind = 0, first = 0; kind < kind_count; first = ends[kind++]) {
        if (ends[kind] - first < FEWEST_TURNS)
            continue;
        Marker marker = marker_of(sorting, marks + first, ends[kind] - first);
        if (marker.count >= FEWEST_TURNS)
            PUSH(markers->at, markers->count, marker);
    }
    free(ends);
}

static int most_promising_first(const void *left, const void *right) {
    const Marker *a = left;
    const Marker *b = right;
    if (a->promise != b->promise)
        return b->promise - a->promise;
    return (a->marks > b->marks) - (a->marks < b->marks);
}

// One turn, to hold others against.
typedef struct {
    const int *kinds;
    Stretch turn;
    int *counts; // by kind
} Pattern;

static Pattern pattern_of(const Launches *launches, const Marker *marker) {
    Sorting sorting = marker->sorting == BY_NEIGHBOUR ? BY_NAME : marker->sorting;
    int middle = (marker->count - 1) / 2;
    while (!steps_are_alike(marker->marks[middle + 1] - marker->marks[middle], marker->step))
        middle++; // a run ends with a like step
    Pattern pattern = {.kinds = launches->kinds[sorting],
                       .turn = {marker->marks[middle], marker->marks[middle + 1]},
                       .counts = NEW(int, launches->kind_counts[sorting])};
    for (int i = pattern.turn.first; i < pattern.turn.end; i++)
        pattern.counts[pattern.kinds[i]]++;
    return pattern;
}

static bool fits(const Pattern *pattern, Stretch turn) {
    int twins = 0;
    for (int i = turn.first; i < turn.end; i++)
        twins += pattern->counts[pattern->kinds[i]]-- > 0;
    for (int i = turn.first; i < turn.end; i++)
        pattern->counts[pattern->kinds[i]]++;
    return twins >= ALIKE * MAX(turn.end - turn.first, pattern->turn.end - pattern->turn.first);
}

// How many launches of a turn come before its mark. The first turn and the last each say, by where
// their likeness to their neighbour stops. Between the two, a turn starts after the longest pause.
static int lead_of_marker(const Launches *launches, const Marker *marker, const Pattern *pattern,
                          Stretch within) {
    const int *kinds = pattern->kinds;
    const int *first = marker->marks;
    const int *last = first + marker->count - 1;
    int step =
        MIN(MIN(first[1] - first[0], last[0] - last[-1]), pattern->turn.end - pattern->turn.first);
    int before = 0;
    while (before < step - 1 && first[0] - before > within.first &&
           kinds[first[0] - before - 1] == kinds[first[1] - before - 1])
        before++;
    int after = 1;
    while (after < step && last[0] + after < within.end &&
           kinds[last[0] + after] == kinds[last[-1] + after])
        after++;
    int best = 0;
    double longest = -INFINITY;
    for (int lead = MIN(before, step - after); lead <= MAX(before, step - after); lead++) {
        int start = pattern->turn.end - lead;
        double pause = launch_called(launches, start) - launch_called(launches, start - 1);
        if (pause > longest) {
            longest = pause;
            best = lead;
        }
    }
    return best;
}

// The marks, moved back to where turns start. The two outer turns count only if they are whole.
static Turns cut_into_turns(const Marker *marker, int lead, const Pattern *pattern,
                            Stretch within) {
    int count = marker->count;
    int *starts = NEW(int, count + 2);
    for (int i = 0; i < count; i++)
        starts[i] = MAX(marker->marks[i] - lead, i > 0 ? marker->marks[i - 1] + 1 : within.first);
    starts[count] =
        MIN(within.end, starts[count - 1] + marker->marks[count - 1] - marker->marks[count - 2]);
    count -= !fits(pattern, (Stretch){starts[count - 1], starts[count]});
    if (!fits(pattern, (Stretch){starts[0], starts[1]}))
        memmove(starts, starts + 1, (size_t)count-- * sizeof *starts);
    // The first turn of all has another neighbour, and so no mark.
    Stretch unmarked = {starts[0] - marker->step, starts[0]};
    if (marker->sorting == BY_NEIGHBOUR && unmarked.first >= within.first &&
        fits(pattern, unmarked)) {
        memmove(starts + 1, starts, (size_t)++count * sizeof *starts);
        starts[0] = unmarked.first;
    }
    return (Turns){.starts = starts,
                   .count = count,
                   .step = marker->step,
                   .held = marker->promise + (count - (marker->count - 1)) * marker->step,
                   .sorting = marker->sorting};
}

// Those that are alike in what they launch, and not only in how much.
static Turns turns_of_marker(const Launches *launches, const Marker *marker, Stretch within) {
    Pattern pattern = pattern_of(launches, marker);
    Marker alike = *marker;
    bool *is_like = NEW(bool, marker->count);
    for (int i = 1; i < marker->count; i++)
        is_like[i - 1] = fits(&pattern, (Stretch){marker->marks[i - 1], marker->marks[i]});
    keep_best_run(&alike, is_like);
    Turns turns = cut_into_turns(&alike, lead_of_marker(launches, &alike, &pattern, within),
                                 &pattern, within);
    if (turns.count < FEWEST_TURNS)
        turns_free(&turns);
    free(is_like);
    free(pattern.counts);
    return turns;
}

static bool has_a_better_twin(const Loops *candidates, const Marker *marker) {
    for (const Turns *candidate = candidates->at; candidate < candidates->at + candidates->count;
         candidate++)
        if (steps_are_alike(candidate->step, marker->step) &&
            candidate->held + candidate->step >= marker->promise)
            return true;
    return false;
}

// A loop has a marker for nearly every kind of launch in it, and they all tell the same.
static bool is_tried_enough(const Marker *const *tried, int count, const Marker *marker) {
    int alike = 0;
    for (int i = 0; i < count; i++)
        alike +=
            tried[i]->sorting == marker->sorting && steps_are_alike(tried[i]->step, marker->step);
    return alike >= MOST_TRIED_ALIKE;
}

void add_loops_of_markers(Loops *candidates, const Launches *launches, Stretch within) {
    size_t size = (size_t)(within.end - within.first);
    int *marks = NEW(int, SORTINGS *size);
    Markers markers = {0};
    for (Sorting sorting = 0; sorting < SORTINGS; sorting++)
        add_markers(&markers, launches, sorting, within, marks + sorting * size);
    if (markers.count > 1)
        qsort(markers.at, (size_t)markers.count, sizeof *markers.at, most_promising_first);
    const Marker *tried[MOST_TRIED];
    for (int i = 0, count = 0; i < markers.count && count < MOST_TRIED; i++) {
        const Marker *marker = &markers.at[i];
        if (marker->promise < MOST_OF_THE_WORK * most_held(candidates))
            break;
        if (has_a_better_twin(candidates, marker) || is_tried_enough(tried, count, marker))
            continue;
        add_if_passes(candidates, launches, turns_of_marker(launches, marker, within));
        tried[count++] = marker;
    }
    free(markers.at);
    free(marks);
}
