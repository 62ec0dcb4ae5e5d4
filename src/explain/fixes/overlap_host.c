// overlap-host: the host does its own work while the device is busy, and not while it is idle.
#include "base/alloc.h"
#include "explain/fixes/fixes.h"

// With two buffers, the work that followed a wait can come before it. What follows a value that was
// read back may well depend on that value.
void work_before_waiting(Edit *edit) {
    const Plan *plan = &edit->plan;
    int *waits = list_of_none(plan->thread_count); // the first since the thread last issued work
    bool *has_value = NEW(bool, plan->thread_count);
    double moved = 0;
    for (int i = 0; i < plan->op_count && !edit->has_page_faults; i++) {
        Op *op = &plan->ops[i];
        int *wait = &waits[op->thread];
        if (*wait != NONE && follows_cpu_work(op) && op->woken_by == NONE && op->action != DO_CPU &&
            !has_value[op->thread]) {
            if (edit->count == 0 || edit->blamed[edit->count - 1] != *wait)
                blame(edit, *wait);
            moved += move_host_work(op, &plan->ops[*wait]);
        }
        if (action_is_work(op->action)) {
            has_value[op->thread] =
                is_read_back(plan, op) || (has_value[op->thread] && *wait == NONE);
            *wait = NONE;
        }
        if (*wait == NONE &&
            (action_only_waits(op->action) || (op->action == DO_D2H && op_blocks(plan, op))))
            *wait = i;
    }
    free(waits);
    free(has_value);
    require_repeats(edit);
    SET_TEXT(edit->evidence,
             "the host waits for the device %d times and then works by itself, for %s in all",
             edit->count, about_time(moved).text);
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

// With enough workers, a batch is ready when it is asked for.
void load_in_workers(Edit *edit) {
    double loading = 0;
    for (int i = 0; i < edit->plan.op_count; i++) {
        Op *op = &edit->plan.ops[i];
        if (op->action != DO_CPU || !follows_cpu_work(op))
            continue;
        loading += drop_own_work(op);
        drop_dispatch(op);
        blame(edit, i);
    }
    SET_TEXT(edit->evidence,
             "the DataLoader has no workers, so the main process spends %s on loading each batch",
             about_time(loading / fmax(1, edit->count)).text);
}
