// graph: one that is built anew for each launch is built only once.
#include "base/alloc.h"
#include "explain/fixes/fixes.h"

// Whether each graph was seen to be built of the same kernels with the same arguments. A copy's
// arguments are not recorded.
static bool builds_are_alike(const Edit *edit) {
    const Plan *plan = &edit->plan;
    Ids builds = {0};
    uint64_t key = 0;
    int unknown = 0; // nodes, less the launches whose arguments were seen
    bool are_known = true;
    for (int i = 0, launches = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        Digest digest = edit->trace->origins[op->origin].digest;
        if (op->action == DO_BUILD_GRAPH && digest.numbers) {
            key = 31 * key + key_of_bytes(&digest, sizeof digest);
            unknown--;
        } else if (op_is_in_graph(op) && action_is_work(op->action)) {
            key += key_of_bytes(&op->task, sizeof op->task); // branches come in any order
            unknown++;
        } else if (op->action == DO_GRAPH) {
            if (launches++ > 0) { // the window may open halfway through the first
                ids_add(&builds, key);
                are_known &= unknown == 0;
            }
            key = 0;
            unknown = 0;
        }
    }
    bool are_alike = are_known && builds.count == 1;
    ids_free(&builds);
    return are_alike;
}

// A graph's first launch also uploads it, which a kept graph's launches need not.
void keep_graphs(Edit *edit) {
    const Plan *plan = &edit->plan;
    int *slowest = list_of_none(plan->thread_count); // of the calls that build its next graph
    float *took = NEW(float, plan->thread_count);
    for (int i = 0; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        bool is_new = slowest[op->thread] != NONE;
        if (op->action == DO_BUILD_GRAPH) {
            int before = op_before(edit, i);
            bool follows_another = is_new && before != NONE && !op_is_queued(&plan->ops[before]);
            if (!is_new || op->recorded.call > took[op->thread]) {
                slowest[op->thread] = i;
                took[op->thread] = op->recorded.call;
            }
            if (follows_another)
                drop_dispatch(op);
            op->recorded.call = 0;
        } else if (op->node && is_new) {
            op->recorded.call = op->action == DO_GRAPH ? NAN : 0;
            if (op->action == DO_GRAPH) {
                blame(edit, slowest[op->thread]);
                slowest[op->thread] = NONE;
            }
        }
    }
    free(slowest);
    free(took);
    require_repeats(edit);
    edit->doubts = edit->count > 0 && !builds_are_alike(edit);
    SET_TEXT(edit->evidence, "%d times, a graph is built anew before it is launched", edit->count);
}
