// Which turns can be a program's passes, whatever showed them.
#include "explain/loops/turns.h"

#include "base/alloc.h"

void turns_free(Turns *turns) {
    free(turns->starts);
    free(turns->named);
    *turns = (Turns){0};
}

void loops_free(Loops *loops) {
    for (int i = 0; i < loops->count; i++)
        turns_free(&loops->at[i]);
    free(loops->at);
}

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
    Interval all = NO_TIME;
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

bool can_be_passes(const Launches *launches, const Turns *turns) {
    return turns->count > 0 &&
           (turns->are_steps || (takes_turns(launches, turns) && !are_layers(launches, turns) &&
                                 !lie_amid_other_work(launches, turns)));
}

void add_if_passes(Loops *loops, const Launches *launches, Turns turns) {
    if (can_be_passes(launches, &turns))
        PUSH(loops->at, loops->count, turns);
    else
        turns_free(&turns);
}

int most_held(const Loops *loops) {
    int most = 0;
    for (int i = 0; i < loops->count; i++)
        most = MAX(most, loops->at[i].held);
    return most;
}
