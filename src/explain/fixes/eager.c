// eager: kernels are loaded before the work starts. Loading one at its first launch is slow, and
// can wait for everything that is running.
#include <string.h>

#include "base/alloc.h"
#include "explain/fixes/fix.h"

static bool is_a_load_call(const Op *op) {
    return op->loads && !op_is_queued(op);
}

// The runtime loads a library on its way to a kernel's first launch. A module that the program or a
// library such as cuFFT loads by itself is loaded there whatever the setting, and its kernels too.
static bool loads_lazily(const Edit *edit, int launch) {
    const Plan *plan = &edit->plan;
    if (plan->ops[launch].action != DO_KERNEL || !plan->ops[launch].loads)
        return false;
    bool by_runtime = strncmp(op_call_name(plan, &plan->ops[launch]), "cuda", strlen("cuda")) == 0;
    for (int op = edit->previous[launch]; op != NONE && plan->ops[op].action != DO_KERNEL;
         op = edit->previous[op])
        if (strstr(op_call_name(plan, &plan->ops[op]), "ModuleLoad") ||
            (strstr(op_call_name(plan, &plan->ops[op]), "LibraryLoad") && !by_runtime))
            return false;
    return true;
}

// Gives whether it had waited for the device.
static bool load_early(Edit *edit, int index) {
    Op *op = &edit->plan.ops[index];
    bool waited = op->drains;
    blame(edit, index);
    op->loads = op->drains = false;
    double call = recorded_or(op->recorded.call, 0);
    edit->once += waited ? fmin(call, LOADING_CALL_US) : call; // the rest of it was that wait
    if (op_is_queued(op))
        op->recorded.call = fminf(op->recorded.call, (float)edit->profile->host.launch);
    else
        drop_call(op);
    return waited;
}

static bool brings_libraries(const Edit *edit) {
    static const char *const signs[] = {"cublas",   "cudnn",    "cutlass", "xmma", "nvjet",
                                        "cusparse", "cusolver", "nccl",    "_fft"};
    const Plan *plan = &edit->plan;
    for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++)
        for (int i = 0; i < COUNT_OF(signs) && task->name != NONE; i++)
            if (strstr(plan->names->at[task->name], signs[i]))
                return true;
    return edit->trace->framework != PLAIN_CUDA;
}

static void load_beforehand(Edit *edit) {
    const Plan *plan = &edit->plan;
    int waited = 0;
    edit->once = 0;
    for (int i = 0;
         i < plan->op_count && plan->startup.loading == LOADING_LAZY && !edit->trace->lacks.start;
         i++) {
        if (!loads_lazily(edit, i))
            continue;
        for (int op = edit->previous[i]; op != NONE && plan->ops[op].action != DO_KERNEL;
             op = edit->previous[op])
            waited += is_a_load_call(&plan->ops[op]) && load_early(edit, op);
        waited += load_early(edit, i);
    }
    if (waited == 0) // so their time would only move
        edit->count = 0;
    SET_TEXT(edit->evidence,
             "code is loaded at its first use, %d time%s, and %d of those waited for all the work "
             "that was running",
             edit->count, plural(edit->count), waited);
}

static void load_eagerly(Edit *edit) {
    if (!brings_libraries(edit))
        load_beforehand(edit);
}

// The variable would also load every kernel of the libraries, which can take seconds.
static void warm_up(Edit *edit) {
    if (brings_libraries(edit))
        load_beforehand(edit);
}

const Fix eager_fix = {.name = "eager",
                       .variable = "CUDA_MODULE_LOADING",
                       .value = "EAGER",
                       .forms = {
                           {.name = "eager",
                            .change = load_eagerly,
                            .limit = LIMIT_LAZY_LOAD,
                            .trust = TRUST_SURE,
                            .title = "Load the kernels beforehand"},
                           {.name = "warm-up",
                            .change = warm_up,
                            .limit = LIMIT_LAZY_LOAD,
                            .trust = TRUST_SURE,
                            .title = "Load the kernels beforehand"},
                       }};
