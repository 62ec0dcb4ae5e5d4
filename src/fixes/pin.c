// pin: copies from and to pageable memory become pinned and asynchronous. The driver then has no
// need to stage them, so they move at the link's speed and the host does not wait.
#include "base/alloc.h"
#include "fixes/fix.h"

#define ADVICE "Allocate the host buffers with cudaMallocHost, or pin them with cudaHostRegister."

static void cure(Doctor *doctor) {
    if (is_blocked_by(doctor, DETAIL_PAGEABLE) || suffers_from(doctor, LIMIT_COPY_ENGINE))
        offer_key(doctor, KEY_HOST_MEMORY, HOST_PINNED, ADVICE);
}

// A small download that the host waits for, or looks at, is no quicker pinned.
static bool would_gain(const Edit *edit, int index) {
    const Plan *plan = &edit->plan;
    const Op *op = &plan->ops[index];
    if (!op_is_pageable_copy(plan, op) || op_is_in_graph(op))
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
        drop_call(&plan->ops[wait]);
}

static void pin_copies(Edit *edit) {
    int *pinned_tasks = list_of_none(edit->plan.task_count);
    int64_t bytes = 0;
    for (int i = 0; i < edit->plan.op_count; i++) {
        if (!would_gain(edit, i))
            continue;
        bytes += work_of(&edit->plan, &edit->plan.ops[i])->bytes;
        blame(edit, i);
        pin_copy(edit, i, pinned_tasks);
    }
    free(pinned_tasks);
    require_repeats(edit);
    SET_TEXT(edit->evidence,
             "%d copies move %s from or to pageable memory, and each holds the host while the "
             "driver stages it",
             edit->count, about_size(bytes).text);
}

const Fix pin_fix = {
    cure,
    .forms = {{pin_copies, LIMIT_HOST_BLOCK, DETAIL_PAGEABLE, "Pin the host memory",
               ADVICE " Do that once, before the loop, and copy with cudaMemcpyAsync, with no wait "
                      "straight after an upload.",
               "The host leaves each buffer alone until its copy has run, and needs nothing else "
               "from those waits."}},
};
