// async: values that the host reads back in every pass are read less often.
#include "base/alloc.h"
#include "explain/fixes/fixes.h"

enum { READ_EVERY = 16, MOST_CALLS_AROUND = 64 };

static void drop_time_at(Edit *edit, int op, int site) {
    Op *own = &edit->plan.ops[op];
    double time = 0;
    for (Piece piece = pieces_of(edit->trace, own->origin); next_piece(&piece);) {
        const Scope *scope = scope_of(edit->trace, piece.scope);
        time += scope->site == site && scope->doing != DOING_OWN_WORK ? piece.time : 0;
    }
    add_own_work(own, (float)-time);
}

// In JAX another thread makes the download, while the line that asked for it waits for that thread.
static void drop_hand_overs(Edit *edit, int download, int wait) {
    const Plan *plan = &edit->plan;
    int site = edit->trace->origins[plan->ops[download].origin].site;
    int first = download;
    while (first != NONE && plan->ops[first].woken_by == NONE &&
           download - first < MOST_CALLS_AROUND)
        first = edit->previous[first];
    if (site == NONE || first == NONE || plan->ops[first].woken_by == NONE)
        return;
    drop_time_at(edit, first, site);
    for (int i = wait + 1; i < plan->op_count && i < wait + MOST_CALLS_AROUND; i++)
        if (plan->ops[i].woken_by == wait)
            drop_time_at(edit, i, site);
}

static void skip_read_back(Edit *edit, int index) {
    Op *ops = edit->plan.ops;
    int before = op_before(edit, index);
    int after = wait_after(edit, index);
    if (before != NONE && action_only_waits(ops[before].action) && !follows_cpu_work(&ops[index]))
        drop_wait(&ops[before]);
    if (after != NONE) {
        if (edit->trace->framework == JAX)
            drop_hand_overs(edit, index, after);
        drop_wait(&ops[after]);
    }
    drop_dispatch(&ops[index]);
    drop_call(&ops[index]);
}

// Each place is counted by itself, so that those which are kept come in the same pass.
void read_back_less_often(Edit *edit) {
    const Plan *plan = &edit->plan;
    Ids places = {0};
    int *counts = NEW(int, plan->op_count); // by place
    for (int i = 0; i < plan->op_count && !edit->has_page_faults; i++) {
        const Op *op = &plan->ops[i];
        if (!is_read_back(plan, op) || (!op_blocks(plan, op) && wait_after(edit, i) == NONE))
            continue;
        if (op->seen & SEEN_STEERING) {
            if (!*edit->refusal)
                SET_TEXT(edit->refusal,
                         "the value that is read back at %s steers the work that follows it",
                         line_of(edit, i).text);
        } else if (!is_within_reach(read_back_less_often, edit->trace, op->origin)) {
            if (!*edit->refusal)
                SET_TEXT(edit->refusal, "the value is read back within a library, at %s",
                         line_of(edit, i).text);
        } else if (is_selected(edit, i)) {
            blame(edit, i);
            if (++counts[ids_add(&places, copy_key(edit->trace, op->origin))] % READ_EVERY != 0)
                skip_read_back(edit, i);
        }
    }
    ids_free(&places);
    free(counts);
    require_repeats(edit);
    SET_TEXT(edit->evidence, "the host stops %d times to read a value back from the device",
             edit->count);
}
