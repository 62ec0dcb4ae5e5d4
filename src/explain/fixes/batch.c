// batch: a run of small copies, or of launches of one small kernel, becomes a single one.
#include "base/alloc.h"
#include "explain/fixes/fixes.h"

enum { FEWEST_COPIES = 4, FEWEST_KERNELS = 8 };
#define LARGEST_SMALL_COPY (256 * KIB) // the link needs no longer for this than the call does

typedef bool IsSmall(const Edit *edit, const Op *op);

static bool is_small_copy(const Edit *edit, const Op *op) {
    return (action_is_copy(op->action) || op->action == DO_D2D) &&
           work_of(&edit->plan, op)->bytes <= LARGEST_SMALL_COPY;
}

static bool is_small_kernel(const Edit *edit, const Op *op) {
    return op->action == DO_KERNEL && op->recorded.duration < SLOW_CALL_US && !op->loads &&
           !op_communicates(&edit->plan, op);
}

// The next of the run, which may follow a wait for this one; or NONE.
static int next_in_run(const Edit *edit, int op, IsSmall *is_small) {
    const Plan *plan = &edit->plan;
    int wait = plan->ops[op].action == DO_KERNEL ? NONE : wait_after(edit, op);
    int next = op_after(edit, wait == NONE ? op : wait);
    if (next == NONE)
        return NONE;
    const Op *a = &plan->ops[op];
    const Op *b = &plan->ops[next];
    return b->action == a->action && b->stream == a->stream && is_small(edit, b) &&
                   !op_is_in_graph(b) && !follows_cpu_work(b) && b->woken_by == NONE &&
                   b->dependencies == NONE && plan->tasks[b->task].name == plan->tasks[a->task].name
               ? next
               : NONE;
}

typedef struct {
    int last, count;
    int64_t bytes, blocks;
    double longest, device_time; // the second is the time for which it would fill the device
    bool shapes_differ;
    bool each_apart;  // each is known to share no buffer with the one before it
    uint64_t buffers; // the last one's
} Run;

static Run run_from(const Edit *edit, int first, IsSmall *is_small) {
    Run run = {0};
    for (int i = first; i != NONE; i = next_in_run(edit, i, is_small)) {
        const Op *op = &edit->plan.ops[i];
        const Work *work = work_of(&edit->plan, op);
        double share = fmin(1, (double)work->grid / edit->profile->device.sms);
        run = (Run){i,
                    run.count + 1,
                    run.bytes + work->bytes,
                    run.blocks + work->grid,
                    fmax(run.longest, op->recorded.duration),
                    run.device_time + share * op->recorded.duration,
                    run.shapes_differ || op->task != edit->plan.ops[first].task,
                    (i == first || run.each_apart) && op->buffers && !(op->buffers & run.buffers),
                    op->buffers};
    }
    return run;
}

static double copying_us(const Edit *edit, const Op *op, int64_t bytes) {
    const Profile *profile = edit->profile;
    if (op->action == DO_D2D)
        return transfer_us(2 * bytes, profile->copy.memset);
    if (op_is_pageable_copy(&edit->plan, op))
        return transfer_us(bytes, op->action == DO_H2D ? profile->copy.stage_up_cached
                                                       : profile->copy.stage_down_cached);
    return transfer_us(bytes, op->action == DO_H2D ? profile->copy.up : profile->copy.down);
}

// The last does the work of them all.
static void merge(Edit *edit, int first, Run run) {
    Plan *plan = &edit->plan;
    for (int i = first; i != run.last; i = edit->next[i]) {
        if (action_is_work(plan->ops[i].action))
            blame(edit, i);
        drop_call(&plan->ops[i]);
        drop_dispatch(&plan->ops[edit->next[i]]);
    }
    blame(edit, run.last);
    Op *op = &plan->ops[run.last];
    Task task = plan->tasks[op->task];
    if (op->action != DO_KERNEL) {
        op->recorded.duration += (float)copying_us(edit, op, run.bytes - task.work.bytes);
        return;
    }
    op->recorded.duration = (float)fmax(run.longest, run.device_time);
    task.work.grid = run.blocks < INT32_MAX ? run.blocks : INT32_MAX;
    op->task = plan_add_task(plan, task);
}

// Gives the number of runs. Launches that are all alike, and may share a buffer, are more likely
// the steps of one computation, for which a graph is the fix.
static int merge_runs(Edit *edit, IsSmall *is_small, int fewest) {
    const Plan *plan = &edit->plan;
    int *busy_until = NEW(int, plan->thread_count); // the end of the thread's latest run
    int runs = 0;
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        if (i < busy_until[op->thread] || !is_small(edit, op) || op_is_in_graph(op) || op->unseen)
            continue;
        Run run = run_from(edit, i, is_small);
        busy_until[op->thread] = run.last + 1;
        if (run.count >= fewest &&
            (op->action != DO_KERNEL || run.shapes_differ || run.each_apart)) {
            merge(edit, i, run);
            runs++;
        }
    }
    free(busy_until);
    return runs;
}

void merge_copies(Edit *edit) {
    int runs = merge_runs(edit, is_small_copy, FEWEST_COPIES);
    SET_TEXT(edit->evidence,
             "%d small copies come in runs of about %.0f, and each pays for a call of its own",
             edit->count, edit->count / fmax(1, runs));
}

void merge_kernels(Edit *edit) {
    int runs = merge_runs(edit, is_small_kernel, FEWEST_KERNELS);
    SET_TEXT(edit->evidence, "%d launches of a short kernel come in runs of about %.0f",
             edit->count, edit->count / fmax(1, runs));
}
