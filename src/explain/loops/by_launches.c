// A program's loops, by its launches and waits. Where they nest, only the outermost one with
// several like turns counts, or the steps that the profiler names.
#include "explain/loops/turns.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "plan/thresholds.h"

enum { MOST_TRIED = 64, MOST_TRIED_ALIKE = 2, MOST_SEARCHES = 128 };

// The ways to see a stretch of launches as a loop.
typedef struct {
    Turns *at;
    int count;
    int most_held;
} Candidates;

// A stream with little to do runs far ahead of the others, and that makes no turn longer.
static double time_alone(const Launches *launches, Stretch turn) {
    double work = 0;
    for (int i = turn.first; i < turn.end; i++)
        work += interval_length(launches->ran[i]);
    return fmin(work, interval_length(stretch_ran(launches, turn)));
}

// A burst of work that all runs at once repeats only in the source, and not in time. One pause,
// as after a warm-up, does not change that.
static bool takes_turns(const Launches *launches, const Turns *turns) {
    double sum = 0;
    double longest_pause = 0;
    Interval all = {INFINITY, -INFINITY};
    for (int i = 0; i < turns->count; i++) {
        Stretch turn = {turns->starts[i], turns->starts[i + 1]};
        if (turn.first == turn.end)
            continue;
        Interval ran = stretch_ran(launches, turn);
        sum += time_alone(launches, turn);
        if (i > 0)
            longest_pause = fmax(longest_pause, ran.from - all.to);
        all = interval_around(all, ran);
    }
    return interval_length(all) - longest_pause >= (FEWEST_TURNS - 0.1) * sum / turns->count;
}

static const Scope *scope_of_launch(const Launches *launches, int launch) {
    return scope_of(launches->trace, launches->trace->origins[launches->ops[launch]].scope);
}

// A loop comes back to the same place. A network's layers launch the same work, but each is a
// module of its own.
static bool are_layers(const Launches *launches, const Turns *turns) {
    int moves = 0;
    for (int i = 1; i < turns->count && turns->starts[i] < launches->count; i++) {
        const Scope *own = scope_of_launch(launches, turns->starts[i]);
        const Scope *before = scope_of_launch(launches, turns->starts[i - 1]);
        moves += own->network == before->network && own->layer != before->layer;
    }
    return 2 * moves > turns->count;
}

// With no frames to show them, a network's layers are known by where they lie: amid other work that
// is at least a turn long on either side, with no wait from there to there.
static bool lie_amid_other_work(const Launches *launches, const Turns *turns) {
    Stretch around = {turns->starts[0] - turns->step, turns->starts[turns->count] + turns->step};
    if (launches->trace->framework == PLAIN_CUDA || turns->named || around.first < 0 ||
        around.end > launches->count)
        return false;
    for (int i = around.first + 1; i < around.end; i++)
        if (launches->follows_wait[i])
            return false;
    return true;
}

static bool can_be_passes(const Launches *launches, const Turns *turns) {
    return turns->count > 0 &&
           (turns->are_steps || (takes_turns(launches, turns) && !are_layers(launches, turns) &&
                                 !lie_amid_other_work(launches, turns)));
}

static void add_candidate(Candidates *candidates, const Launches *launches, Turns turns) {
    if (!can_be_passes(launches, &turns)) {
        turns_free(&turns);
        return;
    }
    candidates->most_held = MAX(candidates->most_held, turns.held);
    PUSH(candidates->at, candidates->count, turns);
}

static void add_named_candidates(Candidates *candidates, const Launches *launches, Stretch within) {
    Loops named = loops_of_ranges(launches, within);
    for (int i = 0; i < named.count; i++)
        add_candidate(candidates, launches, named.at[i]);
    free(named.at);
}

static bool has_a_better_twin(const Candidates *candidates, const Marker *marker) {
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

static void add_marked_candidates(Candidates *candidates, const Launches *launches,
                                  Stretch within) {
    Markers markers = find_markers(launches, within);
    const Marker *tried[MOST_TRIED];
    int count = 0;
    for (int i = 0; i < markers.count && count < MOST_TRIED; i++) {
        const Marker *marker = &markers.at[i];
        if (marker->promise < MOST_OF_THE_WORK * candidates->most_held ||
            has_a_better_twin(candidates, marker) || is_tried_enough(tried, count, marker))
            continue;
        add_candidate(candidates, launches, turns_of_marker(launches, marker, within));
        tried[count++] = marker;
    }
    markers_free(&markers);
}

typedef struct {
    double count, time;
} Shares;

// Of the launches that come about once a turn, and so belong to no inner loop.
static Shares own_work_of(const Launches *launches, const Turns *turns) {
    Stretch all = stretch_of(turns);
    const int *kinds = launches->kinds[turns->sorting];
    int *counts = NEW(int, launches->kind_counts[turns->sorting]);
    for (int i = all.first; i < all.end; i++)
        counts[kinds[i]]++;
    Shares own = {0};
    double time = 0;
    for (int i = all.first; i < all.end; i++) {
        bool is_own = counts[kinds[i]] < 2 * turns->count - 1;
        own.count += is_own;
        own.time += is_own * interval_length(launches->ran[i]);
        time += interval_length(launches->ran[i]);
    }
    free(counts);
    return (Shares){own.count / (all.end - all.first), own.time / time};
}

static bool waits_between_turns(const Launches *launches, const Turns *turns) {
    int waits = 0;
    for (int i = 1; i < turns->count; i++)
        waits += launches->follows_wait[turns->starts[i]];
    return 2 * waits >= turns->count;
}

// An outer loop goes round a set of streams or shapes, or adds work of its own to the inner turns,
// or only waits for them. Two buffers in turn are no loop, and nor is a kernel that a library picks
// at every eighth length.
static bool is_a_loop_around(const Launches *launches, const Turns *outer, const Turns *inner) {
    if (outer->named)
        return true;
    if (outer->step < (FEWEST_TURNS - 0.5) * inner->step)
        return false;
    Shares own = own_work_of(launches, outer);
    Stretch all = stretch_of(inner);
    double added = fabs(1 - (double)inner->count * inner->step / (all.end - all.first));
    return own.count >= 0.5 || (added >= NOTABLE_SHARE && own.time >= NOTABLE_SHARE) ||
           (added > 0 && own.time >= NOTABLE_TIME) ||
           (added == 0 && waits_between_turns(launches, outer) &&
            !waits_between_turns(launches, inner));
}

static bool is_better(const Launches *launches, const Turns *turns, const Turns *best) {
    if (turns->are_steps || best->are_steps)
        return turns->are_steps;
    if (steps_are_alike(turns->step, best->step) && !turns->named != !best->named)
        return turns->named;
    if (steps_are_alike(turns->step, best->step))
        return turns->held > best->held;
    return turns->step > best->step ? is_a_loop_around(launches, turns, best)
                                    : !is_a_loop_around(launches, best, turns);
}

// Takes the widest of these that goes round it, and frees the others.
static void widen(const Launches *launches, Loops around, Turns *best) {
    double least_held = MOST_OF_THE_WORK * best->held;
    for (Turns *outer = around.at; outer < around.at + around.count; outer++)
        if (outer->held >= least_held && outer->step > best->step &&
            !steps_are_alike(outer->step, best->step) && can_be_passes(launches, outer)) {
            Turns inner = *best;
            *best = *outer;
            *outer = inner;
        }
    loops_free(&around);
}

// The loop that holds the most launches, or the one around it.
static Turns widest_loop(const Launches *launches, Stretch within) {
    Candidates candidates = {.at = NEW(Turns, 1)};
    add_named_candidates(&candidates, launches, within);
    add_marked_candidates(&candidates, launches, within);
    Turns best = {0};
    for (Turns *candidate = candidates.at; candidate < candidates.at + candidates.count;
         candidate++) {
        bool is_wide =
            candidate->are_steps || candidate->held >= MOST_OF_THE_WORK * candidates.most_held;
        if (is_wide && (best.count == 0 || is_better(launches, candidate, &best))) {
            turns_free(&best);
            best = *candidate;
        } else {
            turns_free(candidate);
        }
    }
    free(candidates.at);
    // A step that runs one network twice launches nothing of its own, so only its frame shows it.
    if (!best.are_steps)
        widen(launches, loops_of_functions(launches, within), &best);
    return best;
}

static int earliest_first(const void *left, const void *right) {
    return ((const Turns *)left)->starts[0] - ((const Turns *)right)->starts[0];
}

// Takes out the stretch that ran longest, or an empty one if none ran for `least`.
static Stretch take_longest(const Launches *launches, Stretch *stretches, int count, double least) {
    Stretch *longest = NULL;
    for (Stretch *stretch = stretches; stretch < stretches + count; stretch++) {
        if (stretch->first == stretch->end)
            continue;
        double length = launches->ran[stretch->end - 1].to - launches->ran[stretch->first].from;
        if (length >= least) {
            least = length;
            longest = stretch;
        }
    }
    Stretch taken = longest ? *longest : (Stretch){0};
    if (longest)
        *longest = (Stretch){0};
    return taken;
}

// Each loop that is found leaves a stretch on either side to be searched.
static void add_loops_of_launches(Loops *loops, const Launches *launches, LineLoops *left) {
    double least =
        WORTH_SEARCHING * interval_length(stretch_ran(launches, (Stretch){0, launches->count}));
    for (int search = 0; search < MOST_SEARCHES; search++) {
        Stretch next = take_longest(launches, left->unread, left->unread_count, search ? least : 0);
        if (next.first == next.end)
            return;
        Turns turns = widest_loop(launches, next);
        if (turns.count > 0)
            PUSH(loops->at, loops->count, turns);
        if (turns.count > 0 && !turns.are_steps) {
            PUSH(left->unread, left->unread_count, ((Stretch){next.first, turns.starts[0]}));
            PUSH(left->unread, left->unread_count,
                 ((Stretch){turns.starts[turns.count], next.end}));
        }
    }
}

Loops find_loops(const Launches *launches) {
    Loops loops = {.at = NEW(Turns, 1)};
    LineLoops lines = loops_of_lines(launches);
    for (Turns *turns = lines.loops.at; turns < lines.loops.at + lines.loops.count; turns++) {
        widen(launches, loops_of_ranges(launches, stretch_of(turns)), turns);
        if (can_be_passes(launches, turns))
            PUSH(loops.at, loops.count, *turns);
        else
            turns_free(turns);
    }
    add_loops_of_launches(&loops, launches, &lines);
    free(lines.loops.at);
    free(lines.unread);
    if (loops.count > 1)
        qsort(loops.at, (size_t)loops.count, sizeof *loops.at, earliest_first);
    return loops;
}

void loops_free(Loops *loops) {
    for (int i = 0; i < loops->count; i++)
        turns_free(&loops->at[i]);
    free(loops->at);
}
