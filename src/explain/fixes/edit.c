// What every form works with as it edits a plan.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

enum { MOST_PASSED_OVER = 16 };

Edit edit_open(const Baseline *baseline, Plan plan) {
    const Trace *trace = &baseline->trace;
    Edit edit = {.plan = plan,
                 .profile = &baseline->machine.profile,
                 .trace = trace,
                 .passes = &baseline->passes,
                 .account = baseline->account,
                 .places = baseline->places,
                 .places_of_ops = baseline->places->of + baseline->first_op,
                 .host_kinds = NEW(HostKinds, baseline->places->count),
                 .next = list_of_none(plan.op_count),
                 .previous = NEW(int, plan.op_count),
                 .has_page_faults = intervals_within(trace->page_faults, trace->page_fault_count,
                                                     baseline->window) > 0,
                 .taken = NEW(double, baseline->places->count),
                 .once = NAN};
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
    free(edit->host_kinds);
    free(edit->blamed);
    free(edit->taken);
    ids_free(&edit->callers);
    ids_free(&edit->covered);
}

// Calls from the same place have the same answer, so each place's stack is read once.
static bool is_covered(Edit *edit, int op) {
    const Origin *origin = &edit->trace->origins[op];
    int parts[] = {origin->stack, origin->site, origin->scope, edit->trace->plan.ops[op].task};
    uint64_t caller = key_of_bytes(parts, sizeof parts);
    int known = edit->callers.count;
    if (ids_add(&edit->callers, caller) == known &&
        recipe_covers(edit->selection.recipe, edit->trace, op))
        ids_add(&edit->covered, caller);
    return ids_find(&edit->covered, caller) != NONE;
}

bool is_selected(Edit *edit, int op) {
    edit->is_by_place = true;
    for (int i = 0; i < edit->selection.left_out_count; i++)
        if (edit->selection.left_out[i] == place_key(edit->trace, edit->plan.ops[op].origin))
            return false;
    return !edit->selection.recipe || is_covered(edit, edit->plan.ops[op].origin);
}

void blame(Edit *edit, int op) {
    PUSH(edit->blamed, edit->count, edit->plan.ops[op].origin);
}

void require_repeats(Edit *edit) {
    edit->count = edit->count < FEWEST_REPEATS ? 0 : edit->count;
}

double each_pass(const Edit *edit, double count) {
    double share = (double)edit->plan.op_count / edit->trace->plan.op_count;
    return count / share / fmax(1, edit->passes->count);
}

bool is_same_line(const Edit *edit, int a, int b) {
    return place_key(edit->trace, edit->plan.ops[a].origin) ==
           place_key(edit->trace, edit->plan.ops[b].origin);
}

bool only_passes(const Op *op) {
    return op->action == DO_CALL || op->action == DO_NOTHING ||
           (op->action == DO_SET_UP && op->recorded.call < COSTLY_CALL_US);
}

static bool is_passing(const Op *op) {
    return only_passes(op) && !follows_cpu_work(op);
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

bool is_narrow_kernel(const Edit *edit, const Op *op) {
    return op->action == DO_KERNEL &&
           work_of(&edit->plan, op)->grid <= edit->profile->device.sms / 2;
}

Label recorded_line_of(const Trace *trace, int origin) {
    int library = library_line_of(trace, origin);
    int site = library == NONE ? trace->origins[origin].site : library;
    const Scope *scope = scope_of(trace, trace->origins[origin].scope);
    // A profile gives only the line at which the user's function starts, which holds all its work.
    bool has_line = site != NONE && trace->sites[site].line > 0;
    bool operator_says_more =
        has_line && library == NONE && trace->sites[site].is_opening && scope->in_operator;
    if (has_line && !operator_says_more)
        return file_and_line(&trace->sites[site]);
    return label("%.44s", scope->in_operator
                              ? operator_name(trace->plan.names->at[scope->range])
                              : op_call_name(&trace->plan, &trace->plan.ops[origin]));
}

Label line_of(const Edit *edit, int op) {
    return recorded_line_of(edit->trace, edit->plan.ops[op].origin);
}
