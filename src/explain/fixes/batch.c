// batch: a run of small copies or memsets, or of launches of one small kernel, becomes a single
// one.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

typedef bool IsSmall(const Edit *edit, const Op *op);

static bool is_small_copy(const Edit *edit, const Op *op) {
    return (action_is_copy(op->action) || op->action == DO_D2D) &&
           work_of(&edit->plan, op)->bytes <= LARGEST_SMALL_COPY;
}

static bool is_small_memset(const Edit *edit, const Op *op) {
    return op->action == DO_MEMSET && work_of(&edit->plan, op)->bytes <= LARGEST_SMALL_COPY;
}

static bool is_small_kernel(const Edit *edit, const Op *op) {
    return op->action == DO_KERNEL && op->recorded.duration < SLOW_CALL_US && !op->loads &&
           !op_communicates(&edit->plan, op);
}

// One call of a library's may launch several kernels, and record events between them.
static bool is_same_library_call(const Edit *edit, int a, int b) {
    return edit->selection.recipe->within && is_same_line(edit, a, b);
}

// The next of the run, which may follow a wait for this one; or NONE.
static int next_in_run(const Edit *edit, int op, IsSmall *is_small) {
    const Plan *plan = &edit->plan;
    int wait = plan->ops[op].action == DO_KERNEL ? NONE : wait_after(edit, op);
    int next = op_after(edit, wait == NONE ? op : wait);
    if (next != NONE && actions[plan->ops[next].action].marker &&
        is_same_library_call(edit, op, next))
        next = op_after(edit, next);
    if (next == NONE)
        return NONE;
    const Op *a = &plan->ops[op];
    const Op *b = &plan->ops[next];
    if (b->action != a->action || b->stream != a->stream || !is_small(edit, b) ||
        op_is_in_graph(b) || follows_cpu_work(b) || b->woken_by != NONE || b->dependencies != NONE)
        return NONE;
    bool is_alike = plan->tasks[b->task].name == plan->tasks[a->task].name;
    return is_alike || is_same_library_call(edit, op, next) ? next : NONE;
}

typedef struct {
    int last, count;
    int64_t bytes, blocks;
    double longest, device_time; // the second is the time for which it would fill the device
    bool shapes_differ;
    bool each_apart;    // each is known to have other buffers than the one before it
    bool each_moves_on; // each is given other addresses than the two before it
} Run;

static Run run_from(const Edit *edit, int first, IsSmall *is_small) {
    const Op *ops = edit->plan.ops;
    Run run = {.last = NONE, .each_apart = true, .each_moves_on = true};
    uint16_t before[2] = {0};
    for (int i = first; i != NONE; i = next_in_run(edit, i, is_small)) {
        const Op *op = &ops[i];
        const Work *work = work_of(&edit->plan, op);
        uint16_t pointers = edit->trace->origins[op->origin].digest.pointers;
        run.bytes += work->bytes;
        run.blocks += work->grid;
        run.longest = fmax(run.longest, op->recorded.duration);
        run.device_time +=
            fmin(1, (double)work->grid / edit->profile->device.sms) * op->recorded.duration;
        run.shapes_differ |=
            op->task != ops[first].task &&
            edit->plan.tasks[op->task].name == edit->plan.tasks[ops[first].task].name;
        run.each_apart &= op->buffers && (i == first || !(op->buffers & ops[run.last].buffers));
        run.each_moves_on &= pointers && pointers != before[0] && pointers != before[1];
        before[run.count++ % 2] = pointers;
        run.last = i;
    }
    return run;
}

static double copying_us(const Edit *edit, const Op *op, int64_t bytes) {
    const Profile *profile = edit->profile;
    if (op->action == DO_MEMSET)
        return transfer_us(bytes, profile->copy.memset);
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
static int merge_runs(Edit *edit, IsSmall *is_small) {
    const Plan *plan = &edit->plan;
    int *busy_until = NEW(int, plan->thread_count); // the end of the thread's latest run
    int runs = 0;
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        if (i < busy_until[op->thread] || !is_small(edit, op) || op_is_in_graph(op) || op->unseen)
            continue;
        Run run = run_from(edit, i, is_small);
        busy_until[op->thread] = run.last + 1;
        bool may_be_apart = run.shapes_differ || run.each_apart || run.each_moves_on;
        if (run.count >= FEWEST_MERGED && (op->action != DO_KERNEL || may_be_apart) &&
            is_selected(edit, i)) {
            merge(edit, i, run);
            runs++;
        }
    }
    free(busy_until);
    return runs;
}

static void merge_copies(Edit *edit) {
    int runs = merge_runs(edit, is_small_copy);
    SET_TEXT(edit->evidence,
             "%d small copies come in runs of about %.0f, and each pays for a call of its own",
             edit->count, edit->count / fmax(1, runs));
}

static void merge_kernels(Edit *edit) {
    int runs = merge_runs(edit, is_small_kernel);
    SET_TEXT(edit->evidence, "%d launches of a short kernel come in runs of about %.0f",
             edit->count, edit->count / fmax(1, runs));
}

static void merge_memsets(Edit *edit) {
    int runs = merge_runs(edit, is_small_memset);
    SET_TEXT(edit->evidence, "%d small memsets come in runs of about %.0f", edit->count,
             edit->count / fmax(1, runs));
}

const Fix batch_fix = {
    .name = "batch",
    .forms = {
        {.name = "one-copy",
         .change = merge_copies,
         .is_at_the_call = true,
         .limit = LIMIT_LAUNCH,
         .trust = TRUST_ASKED,
         .title = "Make one copy of the many small ones",
         .condition = "the pieces can lie together, and none is needed before the last is ready",
         .check = "Look at what happens between two of the copies."},
        {.name = "one-memset",
         .change = merge_memsets,
         .is_at_the_call = true,
         .limit = LIMIT_LAUNCH,
         .trust = TRUST_ASKED,
         .title = "Make one launch of the many small memsets",
         .condition = "the buffers are known before the loop",
         .check = "Look at where their addresses and sizes come from."},
        {.name = "one-launch",
         .change = merge_kernels,
         .is_at_the_call = true,
         .limit = LIMIT_LAUNCH,
         .trust = TRUST_ASKED,
         .title = "Make one launch of the many small ones",
         .condition = "the launches in a run do not need each other's results",
         .check = "Look at whether each reads what the one before wrote."},
    }};
