// pin: copies from and to pageable memory become pinned. The driver then has no need to stage them,
// so they move at the link's speed, and the host need not wait.
#include "base/alloc.h"
#include "explain/fixes/fixes.h"

#define PINNING_GB_S \
    2.6 // configs/blocking.ini: cudaMallocHost takes 25 ms for 64 MiB on an H100's host

// A framework's small copies are values, for which it has other fixes.
static bool would_gain(const Edit *edit, const Op *op) {
    return op_is_pageable_copy(&edit->plan, op) && !op_is_in_graph(op) && !op->unseen &&
           (edit->trace->framework == PLAIN_CUDA ||
            work_of(&edit->plan, op)->bytes > LARGEST_INLINE_UPLOAD);
}

// The host goes on waiting for a download that it asked to wait for, or that it may be looking at.
// Of several in a row it waits for the last. It also waits for an upload whose buffer it was seen
// to rewrite.
static bool must_wait(const Edit *edit, int index) {
    const Op *ops = edit->plan.ops;
    const Op *op = &ops[index];
    int next = op_after(edit, index);
    if (op->action == DO_H2D)
        return op->seen & SEEN_REWRITTEN;
    if (next != NONE && follows_cpu_work(&ops[next]))
        return true;
    if ((next != NONE && ops[next].action == DO_D2H && ops[next].stream == op->stream) ||
        wait_after(edit, index) != NONE)
        return false;
    return op->synchronous || (op->seen & (SEEN_READ | SEEN_STEERING)) ||
           work_of(&edit->plan, op)->bytes <= LARGEST_VALUE;
}

static void pin_copy(Edit *edit, int index, bool waits, int *pinned_tasks) {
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
    op->synchronous = waits;
    int wait = waits || op->action == DO_D2H ? NONE : wait_after(edit, index);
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
    bool is_one = copies->count == 1;
    SET_TEXT(edit->evidence, "%d %s%s of %s%s %s pageable memory", copies->count,
             are_uploads ? "upload" : "download", plural(copies->count),
             about_size((int64_t)(copies->bytes / fmax(1, copies->count))).text,
             is_one ? "" : " on average",
             are_uploads ? (is_one ? "comes from" : "come from") : (is_one ? "goes to" : "go to"));
    if (copies->bytes >= (double)MIB * copies->count && rate < 0.8 * link)
        APPEND(edit->evidence, ", and move%s at %.*f GB/s of a possible %.0f", is_one ? "s" : "",
               rate < 10, rate, link);
    else
        APPEND(edit->evidence, ", and %sholds the host", is_one ? "" : "each ");
}

// Each upload of a pass is taken to have a buffer of its own, which a download of the same size and
// later passes use again.
static double pinning_us(const Edit *edit) {
    const Plan *recorded = &edit->trace->plan;
    Ids sizes = {0};
    int *uploads = NEW(int, edit->count); // by size
    int *downloads = NEW(int, edit->count);
    for (const int *origin = edit->blamed; origin < edit->blamed + edit->count; origin++) {
        const Op *op = &recorded->ops[*origin];
        int size = ids_add(&sizes, (uint64_t)work_of(recorded, op)->bytes);
        (op->action == DO_H2D ? uploads : downloads)[size]++;
    }
    double bytes = 0;
    for (int i = 0; i < sizes.count; i++)
        bytes += (double)sizes.keys[i] *
                 ceil(fmax(uploads[i], downloads[i]) / fmax(1, edit->passes->count));
    ids_free(&sizes);
    free(uploads);
    free(downloads);
    return transfer_us((int64_t)bytes, PINNING_GB_S);
}

static void pin_all(Edit *edit, bool keeps_waits) {
    int *pinned_tasks = list_of_none(edit->plan.task_count);
    Copies uploads = {0};
    Copies downloads = {0};
    int let_go = 0;
    for (int i = 0; i < edit->plan.op_count; i++) {
        const Op *op = &edit->plan.ops[i];
        if (!would_gain(edit, op) || !is_selected(edit, i))
            continue;
        bool waits = keeps_waits || must_wait(edit, i);
        Copies *copies = op->action == DO_H2D ? &uploads : &downloads;
        *copies = (Copies){copies->count + 1, copies->waited_for + (wait_after(edit, i) != NONE),
                           copies->bytes + (double)work_of(&edit->plan, op)->bytes,
                           copies->time + op->recorded.duration};
        let_go += !waits;
        blame(edit, i);
        pin_copy(edit, i, waits, pinned_tasks);
    }
    free(pinned_tasks);
    edit->once = pinning_us(edit);
    if (!keeps_waits && let_go == 0) // which is the other form
        edit->count = 0;
    bool mostly_uploads = uploads.time >= downloads.time && uploads.count > 0;
    tell_copies(edit, mostly_uploads ? &uploads : &downloads, mostly_uploads);
    int others = mostly_uploads ? downloads.count : uploads.count;
    if (uploads.count > 0 && downloads.count > 0)
        APPEND(edit->evidence, "; %d %s%s pageable too", others,
               mostly_uploads ? "download" : "upload", others == 1 ? " is" : "s are");
    if (edit->trace->framework == PYTORCH && !keeps_waits)
        SET_TEXT(edit->advice, "%s", pytorch_advice(&uploads, &downloads));
    else if (edit->trace->framework == PYTORCH && downloads.count == 0)
        SET_TEXT(edit->advice, PIN_UPLOADS ".");
}

void pin_copies(Edit *edit) {
    pin_all(edit, false);
}

void pin_copies_and_wait(Edit *edit) {
    pin_all(edit, true);
}
