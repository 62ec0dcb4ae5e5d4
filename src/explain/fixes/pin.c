// pin: copies from and to pageable memory become pinned and asynchronous. The driver then has no
// need to stage them, so they move at the link's speed and the host does not wait.
#include "base/alloc.h"
#include "explain/fixes/fixes.h"

// A small download that the host waits for, or looks at, is no quicker pinned.
static bool would_gain(const Edit *edit, int index) {
    const Plan *plan = &edit->plan;
    const Op *op = &plan->ops[index];
    if (!op_is_pageable_copy(plan, op) || op_is_in_graph(op) || op->unseen)
        return false;
    return work_of(plan, op)->bytes > LARGEST_INLINE_UPLOAD ||
           (op->action == DO_D2H && !op->synchronous && !is_read_back(plan, op) &&
            wait_after(edit, index) == NONE);
}

// The host goes on waiting for a download that it waited for, or that its own work follows,
// since it wants the data.
static void pin_copy(Edit *edit, int index, int *pinned_tasks) {
    Plan *plan = &edit->plan;
    Op *op = &plan->ops[index];
    if (pinned_tasks[op->task] == NONE) {
        Task pinned = plan->tasks[op->task];
        pinned.work.host_memory = HOST_PINNED;
        pinned_tasks[op->task] = plan_add_task(plan, pinned);
    }
    op->task = pinned_tasks[op->task];
    op->recorded.duration = NAN;
    op->crossed = false;
    forget_call(op);
    int next = op_after(edit, index);
    op->synchronous = op->action == DO_D2H &&
                      (op->synchronous || (next != NONE && follows_cpu_work(&plan->ops[next])));
    if (op->action == DO_D2H)
        return;
    int wait = wait_after(edit, index);
    if (wait != NONE && plan->ops[wait].action == DO_SYNC && plan->ops[wait].stream == op->stream)
        drop_wait(&plan->ops[wait]);
}

// The copies in one direction.
typedef struct {
    int count;
    int waited_for; // at once, by a call of its own
    double bytes, time;
} Copies;

#define PIN_UPLOADS \
    "Use DataLoader(pin_memory=True), or call pin_memory() once and keep what it returns"
#define DROP_THEIR_WAITS PIN_UPLOADS ", and upload with .to(\"cuda\", non_blocking=True)."
#define PIN_DOWNLOADS                                                                            \
    "Make one tensor with pin_memory=True, and download into it with copy_(x, "                  \
    "non_blocking=True). "                                                                       \
    "Call torch.cuda.current_stream().synchronize() before the host reads it, and clone() what " \
    "must outlast the next download."

static const char *pytorch_advice(const Copies *uploads, const Copies *downloads) {
    if (downloads->count > 0)
        return uploads->count > 0 ? DROP_THEIR_WAITS " " PIN_DOWNLOADS : PIN_DOWNLOADS;
    return uploads->waited_for > 0 ? DROP_THEIR_WAITS : PIN_UPLOADS ".";
}

static void tell_copies(Edit *edit, const Copies *copies, bool are_uploads) {
    double link = are_uploads ? edit->profile->copy.up : edit->profile->copy.down;
    double rate = copies->bytes / fmax(1, copies->time) / 1e3;
    SET_TEXT(edit->evidence, "%d %s of %s on average %s pageable memory", copies->count,
             are_uploads ? "uploads" : "downloads",
             about_size((int64_t)(copies->bytes / fmax(1, copies->count))).text,
             are_uploads ? "come from" : "go to");
    if (copies->bytes >= (double)MIB * copies->count && rate < 0.8 * link)
        APPEND(edit->evidence, ", and move at %.*f GB/s of a possible %.0f", rate < 10, rate, link);
    else
        APPEND(edit->evidence, ", and each holds the host");
}

void pin_copies(Edit *edit) {
    int *pinned_tasks = list_of_none(edit->plan.task_count);
    Copies uploads = {0};
    Copies downloads = {0};
    for (int i = 0; i < edit->plan.op_count; i++) {
        if (!would_gain(edit, i))
            continue;
        const Op *op = &edit->plan.ops[i];
        Copies *copies = op->action == DO_H2D ? &uploads : &downloads;
        *copies = (Copies){copies->count + 1, copies->waited_for + (wait_after(edit, i) != NONE),
                           copies->bytes + (double)work_of(&edit->plan, op)->bytes,
                           copies->time + op->recorded.duration};
        blame(edit, i);
        pin_copy(edit, i, pinned_tasks);
    }
    free(pinned_tasks);
    require_repeats(edit);
    bool mostly_uploads = uploads.time >= downloads.time && uploads.count > 0;
    tell_copies(edit, mostly_uploads ? &uploads : &downloads, mostly_uploads);
    if (uploads.count > 0 && downloads.count > 0)
        APPEND(edit->evidence, "; %d %s are pageable too",
               mostly_uploads ? downloads.count : uploads.count,
               mostly_uploads ? "downloads" : "uploads");
    edit->advice = edit->framework == PYTORCH ? pytorch_advice(&uploads, &downloads) : NULL;
}
