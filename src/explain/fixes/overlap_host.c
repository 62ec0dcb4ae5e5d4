// overlap-host: the host does its own work while the device is busy, and not while it is idle.
#include <sys/param.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "explain/fixes/fixes.h"

#define MOSTLY 0.8 // the share of the time for which the host must have been seen at work
enum { MOST_PASSES_COMPARED = 200 };

// A sleep, a lock and the collector come when they will.
static bool follows_movable_work(const Edit *edit, int index) {
    static const char *const fixed[] = {ASLEEP, ON_A_LOCK, ON_THE_GIL, COLLECTING, LOADERS_WORKERS};
    const Op *op = &edit->plan.ops[index];
    if (!follows_cpu_work(op) || op->woken_by != NONE || op->action == DO_CPU)
        return false;
    double time = 0;
    for (int i = 0; i < COUNT_OF(fixed); i++)
        time += time_titled(edit, index, fixed[i]);
    return 2 * time < op->recorded.own_work;
}

// Whether the device may get something from what the host has worked out.
static bool may_be_fed(const Edit *edit, const Op *op) {
    if (op->action == DO_H2D)
        return !was_always(op, SEEN_SAME_BYTES, SEEN_NEW_BYTES);
    return op->action == DO_KERNEL &&
           (may_use_host_memory(edit, op) || (op->seen & ~(SEEN_SAME_LAUNCH | SEEN_COUNTING)));
}

// Whether the host may get something from it before it next issues work.
static bool may_inform(const Edit *edit, const Op *op) {
    if (op->action == DO_D2H)
        return !was_always(op, SEEN_UNREAD, SEEN_READ);
    return op->action == DO_KERNEL && may_use_host_memory(edit, op);
}

// The host's work can move if it needs nothing from the device, or the device nothing from it.
static bool flows_both_ways(const Edit *edit) {
    bool feeds = false;
    bool informs = false;
    for (const Op *op = edit->plan.ops; op < edit->plan.ops + edit->plan.op_count; op++) {
        feeds |= may_be_fed(edit, op) || op->node;
        informs |= may_inform(edit, op) || op->node;
    }
    return feeds && informs;
}

// A host that spins until a deadline works less whenever the rest of a pass takes longer.
static bool makes_up_time(const Passes *passes, const double *moved) {
    double *rest = NEW(double, passes->count);
    for (int i = 0; i < passes->count; i++)
        rest[i] = passes->bounds[i + 1] - passes->bounds[i] - moved[i];
    bool does = passes->count < FEWEST_FOR_INTERVAL ||
                robust_slope(rest, moved, MIN(passes->count, MOST_PASSES_COMPARED)) < -0.5;
    free(rest);
    return does;
}

typedef struct {
    int wait;     // the first since the thread last issued work, or NONE
    int steering; // a download among that work which the next depends on, or NONE
    bool has_value;
} Since;

typedef struct {
    double time, seen_awake;
    double *in_pass; // as recorded
    int wait;        // the last that was blamed
} Moved;

static void move_work(Edit *edit, int index, Since since, Moved *moved) {
    if (since.steering != NONE)
        SET_TEXT(edit->refusal,
                 "the host's work after %s chooses the next work from what was downloaded",
                 line_of(edit, since.steering).text);
    if (since.steering != NONE || since.has_value || !is_selected(edit, since.wait))
        return;
    if (moved->wait != since.wait)
        blame(edit, moved->wait = since.wait);
    Op *op = &edit->plan.ops[index];
    moved->in_pass[pass_holding(edit->passes, edit->trace, op->origin - 1)] +=
        edit->trace->origins[op->origin].gap;
    Gap gap = gap_before(edit->trace, op->origin);
    moved->seen_awake += gap.of[DOING_OWN_WORK] + gap.of[DOING_HELPER];
    moved->time += move_host_work(op, &edit->plan.ops[since.wait]);
}

// With two buffers, the work that followed a wait can come before it. What follows a single value
// that was read back most likely depends on that value.
void work_before_waiting(Edit *edit) {
    const Plan *plan = &edit->plan;
    Since *threads = NEW(Since, plan->thread_count);
    Moved moved = {.in_pass = NEW(double, edit->passes->count + 1), .wait = NONE};
    for (int i = 0; i < plan->op_count && !edit->has_page_faults; i++) {
        Op *op = &plan->ops[i];
        Since *since = &threads[op->thread];
        if (edit->previous[i] == NONE)
            *since = (Since){.wait = NONE, .steering = NONE};
        if (since->wait != NONE && follows_movable_work(edit, i))
            move_work(edit, i, *since, &moved);
        if (action_is_work(op->action) && since->wait != NONE)
            *since = (Since){.wait = NONE, .steering = NONE};
        if (op->action == DO_D2H) {
            since->has_value |= work_of(plan, op)->bytes <= LARGEST_VALUE;
            since->steering = op->seen & SEEN_STEERING ? i : since->steering;
        }
        if (since->wait == NONE &&
            (action_only_waits(op->action) || (op->action == DO_D2H && op_blocks(plan, op))))
            since->wait = i;
    }
    require_repeats(edit);
    // Only samples show that the host works, and does not wait for a client.
    edit->doubts = edit->count == 0 || edit->trace->recorder != BY_STREAMLAB ||
                   moved.seen_awake < MOSTLY * moved.time || flows_both_ways(edit) ||
                   makes_up_time(edit->passes, moved.in_pass);
    free(threads);
    free(moved.in_pass);
    SET_TEXT(edit->evidence,
             "the host waits for the device %d times and then works by itself, for %s in all",
             edit->count, about_time(moved.time).text);
}

void move_host_functions(Edit *edit) {
    Plan *plan = &edit->plan;
    int *last = list_of_none(plan->stream_count);
    int *beside = list_of_none(plan->stream_count);
    double moved = 0;
    for (int i = 0; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        int stream = op->stream;
        if (op->action != DO_HOST_FUNCTION || op->node || last[stream] == NONE) {
            last[stream] = action_is_work(op->action) ? i : last[stream];
            continue;
        }
        beside[stream] = beside[stream] == NONE ? add_stream_beside(plan, stream) : beside[stream];
        op->stream = beside[stream];
        plan_add_dependency(plan, i, last[stream]);
        moved += op->recorded.duration;
        blame(edit, i);
    }
    free(last);
    free(beside);
    require_repeats(edit);
    SET_TEXT(edit->evidence,
             "%d host functions hold up the work behind them in their stream, for %s in all",
             edit->count, about_time(moved).text);
}
