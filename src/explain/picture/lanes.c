// Threads, streams and work, by the names that the program has for them.
#include <string.h>

#include "base/alloc.h"
#include "explain/account/places.h"
#include "explain/lengths/host.h"
#include "explain/picture/drawing.h"

// The outermost of the user's functions that has a name of its own; or NULL.
static const char *first_function(const Trace *trace, int op) {
    const char *found = NULL;
    for (int path = call_path_of(trace, op); path != NONE; path = trace->call_paths[path].caller) {
        if (trace->call_paths[path].site == NONE)
            continue;
        const Site *site = &trace->sites[trace->call_paths[path].site];
        if (*site->function != '<' || !found)
            found = *site->function == '<' ? basename(site->file) : site->function;
    }
    return found;
}

static const char *role_of_thread(const Trace *trace, const Op *op) {
    if (trace->plan.thread_count == 1)
        return "host";
    if (scope_of(trace, trace->origins[op->origin].scope)->in_backward)
        return "backward";
    if (trace->slices[op->thread].master)
        return frameworks[trace->framework].helper;
    return first_function(trace, op->origin);
}

Label *thread_names(const Trace *trace, const Plan *plan) {
    Label *names = NEW(Label, plan->thread_count);
    const char **roles = NEW(const char *, plan->thread_count);
    bool *is_used = NEW(bool, plan->thread_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        if (!op_is_queued(op))
            continue;
        is_used[op->thread] = true;
        if (!roles[op->thread])
            roles[op->thread] = role_of_thread(trace, op);
    }
    Names seen = {0};
    int *counts = NEW(int, plan->thread_count); // by role
    for (int thread = 0; thread < plan->thread_count; thread++) {
        const char *role = roles[thread] && *roles[thread] ? roles[thread] : "host";
        int count = is_used[thread] ? ++counts[names_add(&seen, role)] : 0;
        names[thread] = count == 0   ? label("thread %d", thread)
                        : count == 1 ? label("%.28s thread", role)
                                     : label("%.28s thread %d", role, count);
        if (thread >= trace->plan.thread_count)
            names[thread] = label("new thread");
    }
    names_free(&seen);
    free(counts);
    free(roles);
    free(is_used);
    return names;
}

static const char *role_of_work(const Plan *plan, const Op *op) {
    return op_communicates(plan, op) ? ": collectives"
           : op->action == DO_H2D    ? ": uploads"
           : op->action == DO_D2H    ? ": downloads"
                                     : "";
}

Label *stream_names(const Plan *plan) {
    const char **roles = NEW(const char *, plan->stream_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (action_is_work(op->action)) {
            const char *role = role_of_work(plan, op);
            roles[op->stream] =
                !roles[op->stream] || strcmp(roles[op->stream], role) == 0 ? role : "";
        }
    Label *names = NEW(Label, plan->stream_count);
    for (int i = 0; i < plan->stream_count; i++)
        names[i] = plan->streams[i].number == NONE
                       ? label("default stream")
                       : label("stream %d%s", plan->streams[i].number, roles[i] ? roles[i] : "");
    free(roles);
    return names;
}

char *name_with_issuer(const Trace *trace, int op, const char *name) {
    const Scope *scope = scope_of(trace, trace->origins[op].scope);
    int site = trace->origins[op].site;
    if (scope->in_operator)
        return new_text("%.44s: %s", operator_name(trace->plan.names->at[scope->range]), name);
    if (site == NONE || trace->sites[site].line <= 0)
        return new_text("%s", name);
    return new_text("%.60s, from %s", name, file_and_line(&trace->sites[site]).text);
}

const char *host_work_before(const Trace *trace, int op) {
    // The majority's title is the last one standing, where there is a majority.
    int title = NONE;
    double lead = 0;
    for (Piece piece = pieces_of(trace, op); next_piece(&piece);) {
        int own = scope_of(trace, piece.scope)->title;
        lead += own == title ? piece.time : -piece.time;
        if (lead < 0) {
            title = own;
            lead = -lead;
        }
    }
    return title == NONE ? "outside CUDA" : trace->plan.names->at[title];
}
