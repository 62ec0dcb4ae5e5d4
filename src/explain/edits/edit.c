#include "explain/edits/edit.h"

#include "base/alloc.h"

enum { LARGEST_READ_BACK = 256, MOST_PASSED_OVER = 16 };

Edit edit_open(Plan plan, const Profile *profile) {
    Edit edit = {plan, profile, list_of_none(plan.op_count), .previous = NEW(int, plan.op_count)};
    int *last = list_of_none(plan.thread_count);
    for (int i = 0; i < plan.op_count; i++) {
        int before = edit.previous[i] = last[plan.ops[i].thread];
        if (before != NONE)
            edit.next[before] = i;
        last[plan.ops[i].thread] = i;
    }
    free(last);
    return edit;
}

void edit_close(Edit *edit) {
    plan_free(&edit->plan);
    free(edit->next);
    free(edit->previous);
    free(edit->blamed);
}

void blame(Edit *edit, int op) {
    PUSH(edit->blamed, edit->count, op);
}

void require_repeats(Edit *edit) {
    edit->count = edit->count < FEWEST_REPEATS ? 0 : edit->count;
}

static bool is_passing(const Op *op) {
    return (op->action == DO_CALL || op->action == DO_NOTHING) && !follows_cpu_work(op);
}

static int neighbour(const Edit *edit, const int *links, int op) {
    op = links[op];
    for (int i = 0; i < MOST_PASSED_OVER && op != NONE && is_passing(&edit->plan.ops[op]); i++)
        op = links[op];
    return op;
}

int op_after(const Edit *edit, int op) {
    return neighbour(edit, edit->next, op);
}

int op_before(const Edit *edit, int op) {
    return neighbour(edit, edit->previous, op);
}

int wait_after(const Edit *edit, int op) {
    int next = op_after(edit, op);
    return next != NONE && action_only_waits(edit->plan.ops[next].action) &&
                   !follows_cpu_work(&edit->plan.ops[next])
               ? next
               : NONE;
}

bool is_read_back(const Plan *plan, const Op *op) {
    return op->action == DO_D2H && !op_is_in_graph(op) &&
           work_of(plan, op)->bytes <= LARGEST_READ_BACK;
}
