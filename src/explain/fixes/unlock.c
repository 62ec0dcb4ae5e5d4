// unlock: threads that each have a stream stop holding a lock while they wait for it.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

// By thread: its only stream with kernels, or NONE, or SEVERAL.
static int *find_own_streams(const Plan *plan) {
    int *streams = list_of_none(plan->thread_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (op->action == DO_KERNEL)
            streams[op->thread] = one_or_several(streams[op->thread], op->stream);
    return streams;
}

// A thread is sampled only from its first call on, and an unfair lock can keep it from that until
// another has done all its work.
static bool may_have_been_locked_out(const Edit *edit, int op) {
    return edit->previous[op] == NONE || host_time(edit, op, HOST_LOCKED_OUT) > 0;
}

// The sign is a thread that gets a lock only once another, which runs the same kernel, has come
// back from a wait.
static void wait_without_lock(Edit *edit) {
    const Plan *plan = &edit->plan;
    int *streams = find_own_streams(plan);
    int *kernels = list_of_none(plan->thread_count); // the last that each launches
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (op->action == DO_KERNEL)
            kernels[op->thread] = plan->tasks[op->task].name;
    for (Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        const Op *waker = op->woken_by == NONE ? NULL : &plan->ops[op->woken_by];
        if (!waker || !op_blocks(plan, waker) || streams[op->thread] < 0 ||
            streams[waker->thread] < 0 || streams[op->thread] == streams[waker->thread] ||
            kernels[op->thread] != kernels[waker->thread] ||
            !may_have_been_locked_out(edit, (int)(op - plan->ops)))
            continue;
        blame(edit, op->woken_by);
        op->woken_by = NONE;
    }
    free(streams);
    free(kernels);
    SET_TEXT(edit->evidence,
             "threads with streams of their own never work at once, and %d time%s one went on just "
             "as another came back from a wait",
             edit->count, plural(edit->count));
}

const Fix unlock_fix = {.name = "unlock",
                        .forms = {
                            {.name = "unlock",
                             .change = wait_without_lock,
                             .limit = LIMIT_HOST_BLOCK,
                             .detail = DETAIL_SYNC,
                             .trust = TRUST_ASKED,
                             .title = "Release the lock before the wait",
                             .condition = "a lock makes the threads take turns, and it guards "
                                          "nothing that their work on the GPU uses",
                             .check = "Look for a lock that is held at this line."},
                        }};
