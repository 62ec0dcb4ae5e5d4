// overlap-host: the host does its own work while the device is busy, and not while it is idle.
#include "base/alloc.h"
#include "explain/fixes/fixes.h"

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

// Then the upload may well be made from the download.
static bool was_seen_to_read_and_refill(const Plan *plan) {
    Seen seen = 0;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        seen |= op->seen;
    return (seen & SEEN_READ) && (seen & SEEN_NEW_BYTES);
}

typedef struct {
    int wait;     // the first since the thread last issued work, or NONE
    int steering; // a download among that work which the next depends on, or NONE
    bool has_value;
} Since;

typedef struct {
    double time;
    int wait; // the last that was blamed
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
    moved->time += move_host_work(&edit->plan.ops[index], &edit->plan.ops[since.wait]);
}

// With two buffers, the work that followed a wait can come before it. What follows a single value
// that was read back most likely depends on that value.
void work_before_waiting(Edit *edit) {
    const Plan *plan = &edit->plan;
    Since *threads = NEW(Since, plan->thread_count);
    Moved moved = {.wait = NONE};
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
    free(threads);
    if (was_seen_to_read_and_refill(plan))
        edit->seen = "The host was seen both to read its downloads and to upload new data.";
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
