// async: the host stops waiting for the device between one piece of work and the next.
#include "base/alloc.h"
#include "explain/fixes/fixes.h"

enum { READ_EVERY = 16, SEVERAL = -2 };

// What a thread has issued since it last waited.
typedef struct {
    int stream; // NONE for nothing, or SEVERAL
    int last;
    bool has_download;
} Batch;

// By stream: the lowest name among its kernels. Streams that run the same kernel are taken for
// lanes of like work, and streams that do not for stages, which may need each other's results.
static int *first_kernels(const Plan *plan) {
    int *first = list_of_none(plan->stream_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (op->action == DO_KERNEL &&
            (first[op->stream] == NONE || plan->tasks[op->task].name < first[op->stream]))
            first[op->stream] = plan->tasks[op->task].name;
    return first;
}

// NONE if this thread or another has something else to do first, which may need the wait.
static int work_straight_after(const Edit *edit, int op) {
    const Op *ops = edit->plan.ops;
    for (op = edit->next[op]; op != NONE; op = edit->next[op]) {
        if (follows_cpu_work(&ops[op]) || ops[op].woken_by != NONE ||
            actions[ops[op].action].sets_up || action_only_waits(ops[op].action))
            return NONE;
        if (action_is_work(ops[op].action))
            return op;
    }
    return NONE;
}

// Where the wait may order one stream after another, the device keeps that order.
static void lift_wait(Edit *edit, int index, Batch batch, const int *kernels) {
    Op *op = &edit->plan.ops[index];
    int next = work_straight_after(edit, index);
    // An event that was not recorded may have been there to time the work, or to free a buffer.
    bool is_unknown = op->action == DO_EVENT_SYNC && op->slot == NONE;
    if (next == NONE || is_unknown || op->never_waits || batch.stream == NONE ||
        batch.has_download || (batch.stream == SEVERAL && op->action != DO_DEVICE_SYNC))
        return;
    int stream = edit->plan.ops[next].stream;
    blame(edit, index);
    drop_call(op);
    if (batch.stream == SEVERAL) {
        op->action = DO_JOIN;
        op->stream = stream;
    } else if (batch.stream != stream &&
               (kernels[stream] == NONE || kernels[stream] != kernels[batch.stream])) {
        plan_add_dependency(&edit->plan, next, batch.last);
    }
}

// Of several downloads in a row, the host need wait only for the last.
static void lift_copy(Edit *edit, int index) {
    Op *op = &edit->plan.ops[index];
    int next = work_straight_after(edit, index);
    if (!op->synchronous || op_is_pageable_copy(&edit->plan, op) || next == NONE ||
        (op->action == DO_D2H && edit->plan.ops[next].action != DO_D2H))
        return;
    blame(edit, index);
    op->synchronous = false;
    forget_call(op);
}

void drop_waits(Edit *edit) {
    const Plan *plan = &edit->plan;
    int *kernels = first_kernels(plan);
    Batch *batches = NEW(Batch, plan->thread_count);
    int after_uploads = 0;
    for (int i = 0; i < plan->op_count && !edit->has_page_faults; i++) {
        const Op *op = &plan->ops[i];
        Batch *batch = &batches[op->thread];
        bool waits = action_only_waits(op->action);
        int blamed = edit->count;
        if (waits && edit->previous[i] != NONE)
            lift_wait(edit, i, *batch, kernels);
        after_uploads += edit->count > blamed && plan->ops[batch->last].action == DO_H2D;
        if (waits || edit->previous[i] == NONE)
            *batch = (Batch){.stream = NONE};
        if (!action_is_work(op->action))
            continue;
        lift_copy(edit, i);
        batch->stream = batch->stream == NONE || batch->stream == op->stream ? op->stream : SEVERAL;
        batch->last = i;
        batch->has_download |= op->action == DO_D2H && !op_blocks(plan, op);
    }
    free(batches);
    free(kernels);
    if (edit->framework == PYTORCH && 2 * after_uploads > edit->count)
        edit->advice = "Pass non_blocking=True to .to(\"cuda\") or .cuda(), and make tensors on "
                       "the device rather "
                       "than from Python values. Without that, PyTorch waits after each upload. "
                       "Leave the downloads as they are, "
                       "since the host could read one before it has arrived.";
    require_repeats(edit);
    SET_TEXT(edit->evidence, "the host waits for the device %d times, only to issue more work",
             edit->count);
}

static void skip_read_back(Edit *edit, int index) {
    Op *ops = edit->plan.ops;
    int before = op_before(edit, index);
    int after = wait_after(edit, index);
    if (before != NONE && action_only_waits(ops[before].action) && !follows_cpu_work(&ops[index]))
        drop_wait(&ops[before]);
    if (after != NONE)
        drop_wait(&ops[after]);
    drop_dispatch(&ops[index]);
    drop_call(&ops[index]);
}

void read_back_less_often(Edit *edit) {
    const Plan *plan = &edit->plan;
    for (int i = 0; i < plan->op_count && !edit->has_page_faults; i++) {
        const Op *op = &plan->ops[i];
        if (!is_read_back(plan, op) || (!op_blocks(plan, op) && wait_after(edit, i) == NONE))
            continue;
        blame(edit, i);
        if (edit->count % READ_EVERY != 0)
            skip_read_back(edit, i);
    }
    require_repeats(edit);
    SET_TEXT(edit->evidence, "the host stops %d times to read a value back from the device",
             edit->count);
}
