#include "compare/like_work.h"

#include <string.h>

#include "plan/blocking.h"
#include "recording/trace/call_names.h"

#define AS_MANY 1.1          // the largest ratio of two counts that are taken as the same
#define AS_OFTEN 1.25        // likewise for passes, of which start-up may have taken a few
#define AS_LONG 2.0          // likewise for a kernel's mean length, which sharing the GPU stretches
#define SAME_MIX 0.9         // the least share of the launches that go to the same kernels
#define AS_LARGE_A_SHARE 3.0 // the largest ratio of two windows' shares of their runs
enum { FEWEST_TELLING_WAITS = 4 }; // fewer may come once a run, whatever its length

static bool are_within(double a, double b, double ratio) {
    return a > 0 && b > 0 && fmax(a, b) <= ratio * fmin(a, b);
}

const Total *twin_in(Totals totals, const Total *total) {
    for (const Total *other = totals.at; other < totals.at + totals.count; other++)
        if (other->kind == total->kind && strcmp(other->name, total->name) == 0)
            return other;
    return NULL;
}

bool has_totals(Side side) {
    return side.totals.count > 1;
}

double launches_in(Side side) {
    double launches = has_totals(side) ? 0 : side.gpu->kernels;
    for (int i = 0; i < side.totals.count; i++)
        if (side.totals.at[i].kind == TOTAL_KERNEL)
            launches += side.totals.at[i].count;
    return launches;
}

// Whether the two launch the same kernels in the same proportions, however long each ran for.
static bool have_the_same_mix(Side before, Side after) {
    double launches_before = launches_in(before);
    double launches_after = launches_in(after);
    double shared = 0;
    for (int i = 0; i < before.totals.count; i++) {
        const Total *kernel = &before.totals.at[i];
        const Total *twin = kernel->kind == TOTAL_KERNEL ? twin_in(after.totals, kernel) : NULL;
        if (twin && are_within(kernel->time / kernel->count, twin->time / twin->count, AS_LONG))
            shared += fmin(kernel->count / launches_before, twin->count / launches_after);
    }
    return shared >= SAME_MIX;
}

// Whether some kernel, copy or call comes as often in a pass of each. If the same work had only
// been cut into passes differently, none would.
static bool share_a_count_per_pass(Side before, Side after) {
    for (int i = 1; i < before.totals.count; i++) {
        const Total *own = &before.totals.at[i];
        const Total *twin = twin_in(after.totals, own);
        double each_pass = (double)own->count / passes_in(before);
        if (twin && each_pass * AS_MANY >= 1 &&
            are_within(each_pass, (double)twin->count / passes_in(after), AS_MANY))
            return true;
    }
    return false;
}

bool both_have_steps(Side before, Side after) {
    return before.gpu->passes_named == 1 && after.gpu->passes_named == 1;
}

// A fix may change what a pass launches, so the same steps or as many passes are like work too.
static bool have_like_passes(Side before, Side after) {
    double passes_before = passes_in(before);
    double passes_after = passes_in(after);
    return both_have_steps(before, after) || are_within(passes_before, passes_after, AS_OFTEN) ||
           are_within(launches_in(before) / passes_before, launches_in(after) / passes_after,
                      AS_MANY) ||
           (share_a_count_per_pass(before, after) &&
            !are_within(launches_in(before), launches_in(after), AS_MANY));
}

// A recording that ran for longer has more of every kernel. What some have beyond that is more
// work.
static double least_scale(Side before, Side after) {
    double scale = launches_in(before) / launches_in(after);
    for (int i = 1; i < before.totals.count; i++) {
        const Total *kernel = &before.totals.at[i];
        const Total *twin = kernel->kind == TOTAL_KERNEL ? twin_in(after.totals, kernel) : NULL;
        double own = twin ? (double)kernel->count / twin->count : NAN;
        if (kernel->count * AS_MANY >= passes_in(before) && fabs(log(own)) < fabs(log(scale)))
            scale = own;
    }
    return scale;
}

static double waits_in(Side side) {
    double waits = 0;
    for (const Total *call = side.totals.at; call < side.totals.at + side.totals.count; call++) {
        CallFacts facts =
            call->kind == TOTAL_CALL ? call_facts(call->name) : (CallFacts){.action = DO_CALL};
        waits += action_only_waits(facts.action) || facts.synchronous ? call->count : 0;
    }
    return waits;
}

// Passes are found from launches, so a step that runs the model twice may be taken for two. The
// host then waits no more often than before, though it would in a longer run.
static bool waits_show_as_many_steps(Side before, Side after) {
    return !both_have_steps(before, after) && waits_in(before) >= FEWEST_TELLING_WAITS &&
           are_within(waits_in(before), waits_in(after), AS_OFTEN) &&
           passes_in(after) > AS_OFTEN * passes_in(before);
}

static double launches_outside(Side side) {
    return side.gpu->kernels * (100 / side.gpu->share_of_run - 1);
}

// A run with fewer steps also has a smaller share in its window, but no more outside it.
static bool misses_its_run(Side side, Side other) {
    return AS_LARGE_A_SHARE * side.gpu->share_of_run < other.gpu->share_of_run &&
           launches_outside(side) > AS_OFTEN * launches_outside(other);
}

bool windows_hold_unlike_shares(Side before, Side after) {
    return misses_its_run(before, after) || misses_its_run(after, before);
}

Basis basis_for(Side before, Side after) {
    // Outside a loop, more launches are more work, and not a longer recording.
    if (passes_in(before) == 0 || passes_in(after) == 0)
        return (Basis){.scale = 1};
    if (waits_show_as_many_steps(before, after))
        return (Basis){.scale = 1, .goes_by_waits = true};
    if (have_like_passes(before, after))
        return (Basis){.is_by_pass = true, .scale = 1};
    bool can_scale = are_within(launches_in(before), launches_in(after), AS_MANY) ||
                     have_the_same_mix(before, after);
    return (Basis){.scale = can_scale ? least_scale(before, after) : 1};
}
