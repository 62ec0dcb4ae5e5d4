// unblock: launches return at once again. CUDA_LAUNCH_BLOCKING is for debugging, and is easily left
// set.
#include "fixes/fix.h"

#define ADVICE "Unset CUDA_LAUNCH_BLOCKING."

static void cure(Doctor *doctor) {
    if (is_blocked_by(doctor, DETAIL_BLOCKING_LAUNCH))
        offer_key(doctor, KEY_LAUNCH_BLOCKING, 0, ADVICE);
}

static void let_launches_return(Edit *edit) {
    Plan *plan = &edit->plan;
    for (int i = 0; i < plan->op_count && plan->startup.launch_blocking; i++)
        if (plan->ops[i].action == DO_KERNEL && !op_is_in_graph(&plan->ops[i]))
            blame(edit, i);
    plan->startup.launch_blocking = 0;
    SET_TEXT(edit->evidence, "each of %d launches returns only when its kernel has ended",
             edit->count);
}

const Fix unblock_fix = {
    cure,
    .forms = {{let_launches_return, LIMIT_HOST_BLOCK, DETAIL_BLOCKING_LAUNCH,
               "Stop launches from blocking", .advice = ADVICE}},
    .variable = "CUDA_LAUNCH_BLOCKING",
    .value = "0",
};
