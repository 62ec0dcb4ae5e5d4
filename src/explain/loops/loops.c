// Chooses a program's loops: those that its stacks show, and elsewhere those of its ranges,
// launches and waits. Where they nest, only the outermost one with several like turns counts, or
// the steps that the profiler names.
#include "base/alloc.h"
#include "explain/loops/turns.h"

enum { MOST_SEARCHES = 128 };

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
    if (own.count >= 0.5)
        return true;
    Stretch all = stretch_of(inner);
    // The share of the launches that are in none of the usual inner turns.
    double added = fabs(1 - (double)inner->count * inner->step / (all.end - all.first));
    if (added == 0)
        return waits_between_turns(launches, outer) && !waits_between_turns(launches, inner);
    return own.time >= NOTABLE_TIME || (added >= NOTABLE_SHARE && own.time >= NOTABLE_SHARE);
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
    Loops candidates = {.at = NEW(Turns, 1)};
    Loops named = loops_of_ranges(launches, within);
    for (int i = 0; i < named.count; i++)
        add_if_passes(&candidates, launches, named.at[i]);
    free(named.at);
    add_loops_of_markers(&candidates, launches, within);
    double least_held = MOST_OF_THE_WORK * most_held(&candidates);
    Turns best = {0};
    for (Turns *candidate = candidates.at; candidate < candidates.at + candidates.count;
         candidate++) {
        bool is_wide = candidate->are_steps || candidate->held >= least_held;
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
        if (turns.count == 0)
            continue;
        PUSH(loops->at, loops->count, turns);
        if (turns.are_steps)
            continue;
        Stretch found = stretch_of(&turns);
        PUSH(left->unread, left->unread_count, ((Stretch){next.first, found.first}));
        PUSH(left->unread, left->unread_count, ((Stretch){found.end, next.end}));
    }
}

Loops find_loops(const Launches *launches) {
    Loops loops = {.at = NEW(Turns, 1)};
    LineLoops lines = loops_of_lines(launches);
    for (Turns *turns = lines.loops.at; turns < lines.loops.at + lines.loops.count; turns++) {
        widen(launches, loops_of_ranges(launches, stretch_of(turns)), turns);
        add_if_passes(&loops, launches, *turns);
    }
    add_loops_of_launches(&loops, launches, &lines);
    free(lines.loops.at);
    free(lines.unread);
    if (loops.count > 1)
        qsort(loops.at, (size_t)loops.count, sizeof *loops.at, earliest_first);
    return loops;
}
