// pin: copies from and to pageable memory become pinned. The driver then has no need to stage them,
// so they move at the link's speed, and the host need not wait.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

// A framework's small copies are values, for which it has other fixes. Where its library makes a
// download, the library also chooses the host's buffer.
static bool would_gain(const Edit *edit, const Op *op) {
    if (!op_is_pageable_copy(&edit->plan, op) || op_is_in_graph(op) || op->unseen)
        return false;
    return edit->trace->framework == PLAIN_CUDA ||
           (work_of(&edit->plan, op)->bytes > LARGEST_INLINE_UPLOAD &&
            (op->action == DO_H2D || is_made_directly(edit->trace, op->origin)));
}

// A framework makes a new array for each download. One that is kept would have to be copied out of
// a pinned buffer into new pages, which is most of what the pageable copy costs now.
static bool is_kept(Edit *edit, int index) {
    if (edit->trace->framework == PLAIN_CUDA ||
        !was_always(&edit->plan.ops[index], SEEN_NEW_MEMORY, SEEN_OLD_MEMORY))
        return false;
    if (!*edit->refusal)
        SET_TEXT(edit->refusal,
                 "the downloads at %s seem to be kept, so each would need copying out of the "
                 "pinned buffer",
                 line_of(edit, index).text);
    return true;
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
    double bytes, time;
    int last;
} Copies;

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

// One with no workers would pin each batch in the main process, which costs what it wins.
static bool has_loader_with_workers(const Edit *edit) {
    double lead = 0;
    for (int i = 0; i < edit->plan.op_count; i++)
        lead += host_time(edit, i, HOST_AWAITING_BATCH | HOST_TAKING_BATCH) -
                host_time(edit, i, HOST_LOADING);
    return lead > 0;
}

// One thread of the loader's then receives, copies and frees every batch. At worst, that is all of
// the host's own work as well as the copies. The thread that uploads cannot end before it.
static void add_pinning_thread(Plan *plan, Op upload, double copying) {
    double time = copying;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        time += op->recorded.own_work;
    int job = plan->op_count;
    PUSH(plan->ops, plan->op_count, job_in_thread(&upload, plan->thread_count++, NONE, time));
    PUSH(plan->ops, plan->op_count, wait_for_job(&upload, job, 0));
}

static void pin_all(Edit *edit, bool keeps_waits) {
    int *pinned_tasks = list_of_none(edit->plan.task_count);
    Copies uploads = {0};
    Copies downloads = {0};
    int let_go = 0;
    for (int i = 0; i < edit->plan.op_count; i++) {
        const Op *op = &edit->plan.ops[i];
        if (!would_gain(edit, op) || is_kept(edit, i) || !is_selected(edit, i))
            continue;
        bool waits = keeps_waits || must_wait(edit, i);
        Copies *copies = op->action == DO_H2D ? &uploads : &downloads;
        *copies =
            (Copies){copies->count + 1, copies->bytes + (double)work_of(&edit->plan, op)->bytes,
                     copies->time + op->recorded.duration, i};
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
    if (!mostly_uploads || !has_loader_with_workers(edit))
        return;
    edit->caller = DATA_LOADER;
    if (edit->selection.assumes_least)
        add_pinning_thread(&edit->plan, edit->plan.ops[uploads.last], uploads.time);
}

static void pin_copies(Edit *edit) {
    pin_all(edit, false);
}

static void pin_copies_and_wait(Edit *edit) {
    pin_all(edit, true);
}

const Fix pin_fix = {.name = "pin",
                     .causes = 1 << CAUSE_COPY,
                     .attempt = "Pinning the host memory",
                     .forms = {
                         {.name = "pin-async",
                          .change = pin_copies,
                          .limit = LIMIT_HOST_BLOCK,
                          .detail = DETAIL_PAGEABLE,
                          .trust = TRUST_ASKED,
                          .title = "Pin the host memory, and do not wait for the copies",
                          .condition = "the host leaves each buffer alone until its copy has run",
                          .check = "Look for a write to an uploaded buffer, or a read of a "
                                   "downloaded one, before the next wait."},
                         {.name = "pin",
                          .change = pin_copies_and_wait,
                          .limit = LIMIT_HOST_BLOCK,
                          .detail = DETAIL_PAGEABLE,
                          .trust = TRUST_SURE,
                          .title = "Pin the host memory"},
                     }};
