// eager: kernels are loaded before the work starts. Loading one at its first launch is slow, and
// can wait for everything that is running.
#include "fixes/fix.h"

#define ADVICE \
    "Launch each kernel once before the work that matters, or set CUDA_MODULE_LOADING=EAGER."

static void cure(Doctor *doctor) {
    if (suffers_from(doctor, LIMIT_LAZY_LOAD))
        offer_key(doctor, KEY_START, START_WARM, ADVICE);
}

static void load_beforehand(Edit *edit) {
    const Plan *plan = &edit->plan;
    int waited = 0;
    for (int i = 0;
         i < plan->op_count && plan->startup.loading == LOADING_LAZY && !edit->began_late; i++) {
        Op *op = &plan->ops[i];
        if (!op->loads)
            continue;
        blame(edit, i);
        waited += op->drains;
        op->loads = op->drains = false;
        if (op_is_queued(op))
            op->recorded.call = fminf(op->recorded.call, (float)edit->profile->host.launch);
        else
            drop_call(op);
    }
    // A load or two that hold nothing up are only the program's start.
    if (waited == 0)
        require_repeats(edit);
    SET_TEXT(edit->evidence, "code is loaded at its first use, %d time%s", edit->count,
             plural(edit->count));
    if (waited > 0)
        APPEND(edit->evidence, ", and %d of those waited for all the work that was running",
               waited);
}

const Fix eager_fix = {
    cure,
    .forms = {{load_beforehand, LIMIT_LAZY_LOAD, DETAIL_NONE, "Load the kernels beforehand", ADVICE,
               .condition = "A longer start-up does not matter, since the loading moves there."}},
    .variable = "CUDA_MODULE_LOADING",
    .value = "EAGER",
};
