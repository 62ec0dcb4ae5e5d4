// A live trace looks closely at only some calls, and what it finds is spread to those like them.
#include <sys/param.h>

#include "base/alloc.h"
#include "recording/trace/builder.h"

enum { LONGEST_CONTEXT = 3 };

typedef struct {
    Ids contexts;
    int *sites; // by context
} Memory;

static void remember(Memory *memory, uint64_t context, int site) {
    int known = memory->contexts.count;
    int index = ids_add(&memory->contexts, context);
    if (index == known)
        PUSH(memory->sites, known, site);
    memory->sites[index] = site;
}

// Copies of any size are alike, as the recorder does not tell them apart.
static int kind_of(const Plan *plan, const Op *op) {
    return op->action == DO_KERNEL
               ? op->task
               : -1 - plan->tasks[op->task].call * ACTION_COUNT - (int)op->action;
}

// A call with no stack is taken to come from the same line as the latest call that was like it, and
// followed as many as possible of the same calls.
void spread_sites(Trace *trace) {
    const Plan *plan = &trace->plan;
    Memory memory = {0};
    int *latest = NEW(int, (size_t)plan->thread_count *LONGEST_CONTEXT); // each thread's kinds
    for (int i = 0; i < plan->op_count && trace->site_count > 0; i++) {
        const Op *op = &plan->ops[i];
        int *kinds = &latest[(size_t)op->thread * LONGEST_CONTEXT];
        int *site = &trace->origins[i].site;
        int own[LONGEST_CONTEXT] = {kind_of(plan, op), kinds[0], kinds[1]};
        bool is_known = *site != NONE;
        for (int length = LONGEST_CONTEXT; length > 0 && (is_known || *site == NONE); length--) {
            uint64_t context = key_of_bytes(own, (size_t)length * sizeof *own);
            int index = is_known ? NONE : ids_find(&memory.contexts, context);
            if (is_known)
                remember(&memory, context, *site);
            else if (index != NONE && memory.sites)
                *site = memory.sites[index];
        }
        for (int k = 0; k < LONGEST_CONTEXT && op->action != DO_CALL; k++)
            kinds[k] = own[k];
    }
    ids_free(&memory.contexts);
    free(memory.sites);
    free(latest);
}

// Copies of one size from one stack each get all that was seen of any.
void spread_what_was_seen(Trace *trace) {
    const Plan *plan = &trace->plan;
    Ids kinds = {0};
    Seen *seen = NEW(Seen, plan->op_count); // by kind
    uint16_t *apart = NEW(uint16_t, plan->op_count);
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < plan->op_count; i++) {
            Op *op = &plan->ops[i];
            if (!action_is_copy(op->action))
                continue;
            int kind =
                ids_add(&kinds, key_of_pair((uint32_t)trace->origins[i].stack, (uint32_t)op->task));
            op->seen = seen[kind] |= op->seen;
            uint16_t *own = &trace->origins[i].same_bytes_apart;
            *own = apart[kind] = MAX(apart[kind], *own);
        }
    ids_free(&kinds);
    free(seen);
    free(apart);
}
