// async: the host stops waiting for the device between one piece of work and the next.
#include "base/alloc.h"
#include "explain/fixes/fixes.h"

// What a thread has issued since it last waited.
typedef struct {
    int stream; // NONE for nothing, or SEVERAL
    int last;
    int last_before; // the batch before's, or NONE
    uint64_t buffers;
    uint64_t streams;  // a bit for each
    uint64_t kernels;  // those that every one of its streams runs
    bool is_read;      // the host was seen to read one of its downloads
    bool has_download; // that one, or any since its last kernel
} Batch;

typedef struct {
    Edit *edit;
    uint64_t *kernels; // by stream: a bit for each of its kernels' names
    int after_uploads;
} Lifter;

static void add_to_batch(const Lifter *lifter, Batch *batch, int index) {
    const Edit *edit = lifter->edit;
    const Op *op = &edit->plan.ops[index];
    batch->kernels =
        lifter->kernels[op->stream] & (batch->last == NONE ? UINT64_MAX : batch->kernels);
    batch->stream = one_or_several(batch->stream, op->stream);
    batch->last = index;
    batch->streams |= UINT64_C(1) << op->stream % 64;
    batch->buffers |= op->buffers;
    bool is_download = op->action == DO_D2H && !op_blocks(&edit->plan, op) &&
                       !was_always(op, SEEN_UNREAD, SEEN_READ);
    batch->is_read |= is_download && (op->seen & SEEN_READ);
    batch->has_download =
        is_download || batch->is_read || (batch->has_download && op->action != DO_KERNEL);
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

// The work that a wait holds back for no reason of the host's; or NONE. An event that was not
// recorded may have been there to time the work, or to free a buffer.
static int work_held_back(const Edit *edit, int index, Batch batch) {
    const Op *op = &edit->plan.ops[index];
    bool is_unknown = op->action == DO_EVENT_SYNC && op->slot == NONE;
    return is_unknown || op->never_waits || batch.stream == NONE || batch.has_download ||
                   (batch.stream == SEVERAL && op->action != DO_DEVICE_SYNC)
               ? NONE
               : work_straight_after(edit, index);
}

// PyTorch waits after an upload unless it is told not to, whatever the host does next.
static bool is_uploads_own(const Edit *edit, int wait, Batch batch) {
    const Op *ops = edit->plan.ops;
    return edit->trace->framework == PYTORCH && batch.last != NONE && !batch.has_download &&
           ops[batch.last].action == DO_H2D && ops[wait].action == DO_SYNC &&
           wait_after(edit, batch.last) == wait &&
           place_key(edit->trace, ops[batch.last].origin) ==
               place_key(edit->trace, ops[wait].origin);
}

// Streams that run the same kernel, or are given other buffers, may be lanes of separate work.
// Others are stages, which need each other's results. So are streams that all start again after
// each wait.
static bool may_be_lanes(const Lifter *lifter, Batch batch, const Op *next) {
    bool starts_again = (batch.streams >> next->stream % 64 & 1) &&
                        next->stream != lifter->edit->plan.ops[batch.last].stream;
    return !starts_again && ((lifter->kernels[next->stream] & batch.kernels) ||
                             (batch.stream != SEVERAL && next->action == DO_KERNEL &&
                              next->buffers && batch.buffers && !(next->buffers & batch.buffers)));
}

// Where the wait may order one stream after another, the device keeps that order.
static void lift_wait(Lifter *lifter, int index, Batch batch) {
    Edit *edit = lifter->edit;
    const Op *ops = edit->plan.ops;
    if (batch.stream == SEVERAL && ops[index].action == DO_SYNC &&
        ops[index].stream == ops[batch.last].stream && !op_is_in_graph(&ops[batch.last]))
        batch.stream = ops[index].stream; // it never waited for the others
    if (!is_within_reach(drop_waits, edit->trace, ops[index].origin))
        return;
    int next = work_held_back(edit, index, batch);
    if (next == NONE) {
        if (is_uploads_own(edit, index, batch) && is_selected(edit, index)) {
            blame(edit, index);
            drop_call(&edit->plan.ops[index]);
            lifter->after_uploads++;
        }
        return;
    }
    int stream = edit->plan.ops[next].stream;
    bool crosses = batch.stream != stream;
    bool are_lanes = crosses && may_be_lanes(lifter, batch, &ops[next]);
    if (!is_selected(edit, index))
        return;
    Op *op = &edit->plan.ops[index];
    blame(edit, index);
    drop_call(op);
    lifter->after_uploads += edit->plan.ops[batch.last].action == DO_H2D;
    if (batch.stream == SEVERAL && !are_lanes) {
        op->action = DO_JOIN;
        op->stream = stream;
    } else if (crosses && !are_lanes) {
        plan_add_dependency(&edit->plan, next, batch.last);
    }
}

// Of several downloads in a row, the host need wait only for the last.
static void lift_copy(Edit *edit, int index) {
    Op *op = &edit->plan.ops[index];
    int next = work_straight_after(edit, index);
    if (!op->synchronous || op_is_pageable_copy(&edit->plan, op) || next == NONE ||
        (op->action == DO_D2H && edit->plan.ops[next].action != DO_D2H) ||
        !is_selected(edit, index))
        return;
    blame(edit, index);
    op->synchronous = false;
    forget_call(op);
}

// With a second buffer on the device, it need wait only for the work of the batch before.
static void lift_wait_before_upload(Lifter *lifter, int index, Batch batch) {
    Edit *edit = lifter->edit;
    const Op *ops = edit->plan.ops;
    int next = work_held_back(edit, index, batch);
    if (next == NONE || ops[next].action != DO_H2D || ops[batch.last].action != DO_KERNEL ||
        ops[next].stream == ops[batch.last].stream || !is_selected(edit, index))
        return;
    blame(edit, index);
    drop_call(&edit->plan.ops[index]);
    if (batch.last_before != NONE)
        plan_add_dependency(&edit->plan, next, batch.last_before);
}

typedef void Lift(Lifter *lifter, int index, Batch batch);

static Lifter lift_all(Edit *edit, Lift *lift) {
    const Plan *plan = &edit->plan;
    Lifter lifter = {.edit = edit, .kernels = NEW(uint64_t, plan->stream_count)};
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (op->action == DO_KERNEL)
            lifter.kernels[op->stream] |= UINT64_C(1) << plan->tasks[op->task].name % 64;
    Batch *batches = NEW(Batch, plan->thread_count);
    for (int i = 0; i < plan->op_count && !edit->has_page_faults; i++) {
        const Op *op = &plan->ops[i];
        Batch *batch = &batches[op->thread];
        if (edit->previous[i] == NONE)
            *batch = (Batch){.stream = NONE, .last = NONE, .last_before = NONE};
        if (action_only_waits(op->action)) {
            lift(&lifter, i, *batch);
            bool had_kernel = batch->last != NONE && plan->ops[batch->last].action == DO_KERNEL;
            *batch = (Batch){.stream = NONE,
                             .last = NONE,
                             .last_before = had_kernel ? batch->last : batch->last_before};
        } else if (action_is_work(op->action)) {
            if (lift == lift_wait)
                lift_copy(edit, i);
            add_to_batch(&lifter, batch, i);
        }
    }
    free(batches);
    free(lifter.kernels);
    require_repeats(edit);
    return lifter;
}

void drop_waits(Edit *edit) {
    int after_uploads = lift_all(edit, lift_wait).after_uploads;
    if (edit->trace->framework == PYTORCH && 2 * after_uploads > edit->count)
        SET_TEXT(edit->advice, "Pass non_blocking=True to .to(\"cuda\") or .cuda(), and make "
                               "tensors on the device rather than from Python values. Without "
                               "that, PyTorch waits after each upload. Leave the downloads as "
                               "they are, since the host could read one before it has arrived.");
    SET_TEXT(edit->evidence, "the host waits for the device %d times, only to issue more work",
             edit->count);
}

void upload_before_waiting(Edit *edit) {
    lift_all(edit, lift_wait_before_upload);
    SET_TEXT(
        edit->evidence,
        "%d times, the host waits for a kernel before it starts the next upload in another stream",
        edit->count);
}
