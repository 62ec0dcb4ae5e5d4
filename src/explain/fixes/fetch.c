// fetch: a kernel reads a small table from pinned memory, so that it need not wait for the copy
// engine behind another stream's large upload.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

enum { FETCHING_BLOCK = 256 };

static void fetch_by_kernel(Edit *edit) {
    Plan *plan = &edit->plan;
    int *fetches = list_of_none(plan->task_count);
    for (int i = 0, large = NONE; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        if (op->action != DO_H2D || op_is_in_graph(op) || op_blocks(plan, op) ||
            op_is_pageable_copy(plan, op))
            continue;
        int64_t bytes = work_of(plan, op)->bytes;
        if (large == NONE ||
            bytes > work_of(plan, &plan->ops[large])->bytes / MUCH_LARGER_THAN_A_TABLE) {
            large = i;
            continue;
        }
        if (op->stream == plan->ops[large].stream || op_is_inline_upload(plan, op))
            continue;
        blame(edit, i);
        if (fetches[op->task] == NONE) {
            Task task = plan->tasks[op->task];
            fetches[op->task] = plan_add_task(
                plan, (Task){DO_KERNEL, .call = task.call, .name = task.call,
                             .work = {KERNEL_OWN, .grid = 1, .block = FETCHING_BLOCK}});
        }
        op->action = DO_KERNEL;
        op->task = fetches[op->task];
        op->recorded.duration =
            (float)(edit->profile->queue.handover +
                    2 * transfer_us(bytes, edit->profile->copy.up)); // it shares the link
    }
    free(fetches);
    require_repeats(edit);
    SET_TEXT(edit->evidence,
             "%d small uploads are issued behind another stream's large one, and the copy engine "
             "takes them in turn",
             edit->count);
}

const Fix fetch_fix = {.name = "fetch",
                       .forms = {
                           {.name = "fetch",
                            .change = fetch_by_kernel,
                            .limit = LIMIT_COPY_ENGINE,
                            .trust = TRUST_SURE,
                            .title = "Let a kernel fetch the small uploads"},
                       }};
