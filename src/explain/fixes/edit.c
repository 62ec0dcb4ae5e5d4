#include "explain/fixes/edit.h"

#include <string.h>

#include "base/alloc.h"

enum { MOST_PASSED_OVER = 16 };

void edit_open(Edit *edit) {
    const Plan *plan = &edit->plan;
    edit->next = list_of_none(plan->op_count);
    edit->previous = NEW(int, plan->op_count);
    edit->once = NAN;
    edit->site = NONE;
    int *last = list_of_none(plan->thread_count);
    for (int i = 0; i < plan->op_count; i++) {
        int before = edit->previous[i] = last[plan->ops[i].thread];
        if (before != NONE)
            edit->next[before] = i;
        last[plan->ops[i].thread] = i;
    }
    free(last);
}

void edit_close(Edit *edit) {
    plan_free(&edit->plan);
    free(edit->next);
    free(edit->previous);
    free(edit->blamed);
}

bool is_selected(Edit *edit, int op) {
    edit->is_by_place = true;
    for (int i = 0; i < edit->selection.left_out_count; i++)
        if (edit->selection.left_out[i] == place_key(edit->trace, edit->plan.ops[op].origin))
            return false;
    return true;
}

void blame(Edit *edit, int op) {
    PUSH(edit->blamed, edit->count, edit->plan.ops[op].origin);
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
           work_of(plan, op)->bytes <= LARGEST_INLINE_UPLOAD;
}

bool is_titled(const Trace *trace, int scope, const char *title) {
    int own = scope_of(trace, scope)->title;
    return own != NONE && strcmp(trace->plan.names->at[own], title) == 0;
}

double time_titled(const Edit *edit, int op, const char *title) {
    const Trace *trace = edit->trace;
    double time = 0;
    for (Piece piece = pieces_of(trace, edit->plan.ops[op].origin); next_piece(&piece);)
        time += is_titled(trace, piece.scope, title) ? piece.time : 0;
    return fmin(time, edit->plan.ops[op].recorded.gap);
}

Label line_of(const Edit *edit, int op) {
    const Trace *trace = edit->trace;
    int origin = edit->plan.ops[op].origin;
    int library = library_line_of(trace, origin);
    int site = library == NONE ? trace->origins[origin].site : library;
    if (site != NONE && trace->sites[site].line > 0)
        return label("%.36s:%d", basename(trace->sites[site].file), trace->sites[site].line);
    const Scope *scope = scope_of(trace, trace->origins[origin].scope);
    return label("%.44s", scope->in_operator
                              ? trace->plan.names->at[scope->range]
                              : op_call_name(&trace->plan, &trace->plan.ops[origin]));
}
