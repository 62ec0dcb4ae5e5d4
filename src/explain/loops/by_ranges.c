// The loops that a program shows by itself: ranges that it named, and its functions' runs.
#include <string.h>

#include "base/alloc.h"
#include "explain/loops/turns.h"

// A family is the ranges that share a stem, and hold some launch. None lies within another.
static void join_family(Turns *family, Stretch turn, Interval when) {
    if (family->count > 0 && turn.first < family->starts[family->count])
        return;
    int known = family->count + 1;
    if (family->count == 0)
        family->starts = NEW(int, 1);
    family->starts[family->count] = turn.first;
    PUSH(family->starts, known, turn.end);
    PUSH(family->named, family->count, when);
    family->held += turn.end - turn.first;
    family->step = family->held / family->count;
}

static bool is_a_loop(const Turns *family) {
    return family->are_steps ||
           (family->count >= FEWEST_TURNS &&
            family->held >= MOST_OF_THE_WORK * (family->starts[family->count] - family->starts[0]));
}

static bool find_turn(const Launches *launches, const Range *range, Stretch within, Stretch *turn) {
    *turn = (Stretch){launch_at(launches, range->when.from), launch_at(launches, range->when.to)};
    return range->process == launches->process && turn->first < turn->end &&
           turn->first >= within.first && turn->end <= within.end;
}

static Loops keep_loops(Turns *families, int count, bool (*test)(const Turns *family)) {
    Loops loops = {.at = families};
    for (int i = 0; i < count; i++)
        if (test(&families[i]))
            loops.at[loops.count++] = families[i];
        else
            turns_free(&families[i]);
    return loops;
}

Loops loops_of_ranges(const Launches *launches, Stretch within) {
    const Trace *trace = launches->trace;
    Ids stems = {0};
    Turns *families = NEW(Turns, 1);
    int count = 0;
    for (const Range *range = trace->ranges; range < trace->ranges + trace->range_count; range++) {
        Stretch turn;
        if (!find_turn(launches, range, within, &turn))
            continue;
        const char *name = trace->plan.names->at[range->name];
        int stem = ids_add(&stems, key_of_bytes(name, stem_length(name)));
        if (stem == count)
            PUSH(families, count, ((Turns){.are_steps = range_is_called(name, "ProfilerStep")}));
        join_family(&families[stem], turn, range->when);
    }
    ids_free(&stems);
    return keep_loops(families, count, is_a_loop);
}

// A profile does not say from which line a function was called. One that launches something else
// each time, as a helper that times its argument does, may well be called from several.
static bool is_a_loop_of_like_runs(const Turns *family) {
    int alike = 0;
    for (int i = 0; i < family->count; i++)
        alike += steps_are_alike(family->starts[i + 1] - family->starts[i], family->step);
    return is_a_loop(family) && alike >= ALIKE * family->count;
}

Loops loops_of_functions(const Launches *launches, Stretch within) {
    const Trace *trace = launches->trace;
    int count = trace->run_count > 0 ? trace->site_count : 0;
    Turns *families = NEW(Turns, count);
    for (const Range *run = trace->runs; run < trace->runs + trace->run_count; run++) {
        Stretch turn;
        if (!find_turn(launches, run, within, &turn))
            continue;
        families[run->name].site = run->name + 1;
        join_family(&families[run->name], turn, run->when);
    }
    return keep_loops(families, count, is_a_loop_of_like_runs);
}
