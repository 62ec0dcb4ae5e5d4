// share: processes on one GPU take turns at all of it, however little of it each one's kernels use.
// In one context, or under MPS, they run side by side.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

static void run_side_by_side(Edit *edit) {
    Plan *plan = &edit->plan;
    bool *has_kernels = NEW(bool, plan->context_count);
    int *contexts = NEW(int, plan->device_count); // with kernels
    int most = 0;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count && plan->context_count > 1;
         op++) {
        const Stream *stream = stream_of(plan, op);
        if (op->action == DO_KERNEL && !has_kernels[stream->context] &&
            ++contexts[stream->device] > most)
            most = contexts[stream->device];
        has_kernels[stream->context] |= op->action == DO_KERNEL;
    }
    for (int i = 0; i < plan->op_count && most > 1; i++)
        if (plan->ops[i].action == DO_KERNEL &&
            contexts[stream_of(plan, &plan->ops[i])->device] > 1)
            blame(edit, i);
    plan->mps = true;
    free(has_kernels);
    free(contexts);
    SET_TEXT(edit->evidence,
             "%d processes take turns at one GPU, with kernels that would fit it together", most);
}

const Fix share_fix = {.name = "share",
                       .forms = {
                           {.name = "share",
                            .change = run_side_by_side,
                            .limit = LIMIT_SERIAL,
                            .trust = TRUST_SURE,
                            .title = "Let the processes share the GPU"},
                       }};
