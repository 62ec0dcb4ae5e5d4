// unblock: launches return at once again. CUDA_LAUNCH_BLOCKING is for debugging, and is easily left
// set.
#include "explain/fixes/fix.h"

static void let_launches_return(Edit *edit) {
    Plan *plan = &edit->plan;
    for (int i = 0; i < plan->op_count && plan->startup.launch_blocking; i++)
        if (plan->ops[i].action == DO_KERNEL && !op_is_in_graph(&plan->ops[i]))
            blame(edit, i);
    plan->startup.launch_blocking = 0;
    SET_TEXT(edit->evidence, "%s returns only when its kernel has ended",
             edit->count == 1 ? "1 launch" : label("each of %d launches", edit->count).text);
}

const Fix unblock_fix = {
    .name = "unblock",
    .variable = "CUDA_LAUNCH_BLOCKING",
    .value = "0",
    .forms = {
        {.name = "unblock",
         .change = let_launches_return,
         .limit = LIMIT_HOST_BLOCK,
         .detail = DETAIL_BLOCKING_LAUNCH,
         .trust = TRUST_ASKED,
         .title = "Stop launches from blocking",
         .condition = "nothing relies on each kernel's having ended when its launch returns",
         .check = "Run it both ways, and compare the results."},
    }};
