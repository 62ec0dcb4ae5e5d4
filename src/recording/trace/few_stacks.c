// An earlier release took the stacks of only some calls. The others get those of calls like them.
#include "base/alloc.h"
#include "recording/trace/builder.h"

enum { LONGEST_CONTEXT = 3 };

// Copies of any size are alike, as the recorder does not tell them apart.
static int kind_of(const Plan *plan, const Op *op) {
    return op->action == DO_KERNEL
               ? op->task
               : -1 - plan->tasks[op->task].call * ACTION_COUNT - (int)op->action;
}

// A call with no stack is taken to come from the same line as the latest call of its thread's that
// was like it, and followed as many as possible of the same calls.
void guess_missing_stacks(Trace *trace) {
    const Plan *plan = &trace->plan;
    Lookup sites = {0}; // by a thread and the kinds of its latest calls
    int *latest = NEW(int, (size_t)plan->thread_count *LONGEST_CONTEXT); // each thread's kinds
    for (int i = 0; i < plan->op_count && trace->site_count > 0; i++) {
        const Op *op = &plan->ops[i];
        int *kinds = &latest[(size_t)op->thread * LONGEST_CONTEXT];
        int *site = &trace->origins[i].site;
        int own[LONGEST_CONTEXT] = {kind_of(plan, op), kinds[0], kinds[1]};
        bool is_known = *site != NONE;
        for (int length = LONGEST_CONTEXT; length > 0; length--) {
            uint64_t context =
                key_of_bytes(own, (size_t)length * sizeof *own) + (uint64_t)op->thread;
            if (is_known)
                lookup_set(&sites, context, *site);
            else if (*site == NONE)
                *site = lookup_find(&sites, context);
        }
        for (int k = 0; k < LONGEST_CONTEXT && op->action != DO_CALL; k++)
            kinds[k] = own[k];
    }
    lookup_free(&sites);
    free(latest);
}
