// graph: one that is built anew for each launch is built only once.
#include "base/alloc.h"
#include "explain/fixes/fixes.h"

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
    SET_TEXT(edit->evidence, "%d times, a graph is built anew before it is launched", edit->count);
}
