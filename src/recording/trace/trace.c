#include "recording/trace/trace.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"

void trace_part_free(Trace *part) {
    plan_free(&part->plan);
    free(part->times);
    free(part->origins);
}

void trace_free(Trace *trace) {
    for (int thread = 0; thread < trace->plan.thread_count; thread++)
        free(trace->slices[thread].at);
    free(trace->slices);
    free(trace->scopes);
    free(trace->call_paths);
    ids_free(&trace->call_path_ids);
    trace_part_free(trace);
    free(trace->page_faults);
    free(trace->ranges);
    free(trace->runs);
    free(trace->sites);
    free(trace->lines);
    free(trace->pids);
    free(trace->ranks.at);
    free(trace->alone_before);
    *trace = (Trace){0};
}

static const Scope no_scope = {.name = NONE,
                               .outer = NONE,
                               .range = NONE,
                               .site = NONE,
                               .library = NONE,
                               .inner = NONE,
                               .call_path = NONE,
                               .title = NONE,
                               .network = NONE};

const Scope *scope_of(const Trace *trace, int scope) {
    return scope == NONE ? &no_scope : &trace->scopes[scope];
}

int library_line_of(const Trace *trace, int op) {
    const Origin *origin = &trace->origins[op];
    if (origin->stack != NONE && trace->lines[origin->stack].library != NONE)
        return trace->lines[origin->stack].library;
    if (origin->site != NONE && trace->sites[origin->site].authorship != OF_THE_USER)
        return origin->site;
    return scope_of(trace, origin->scope)->library;
}

uint64_t place_key(const Trace *trace, int op) {
    const Scope *scope = scope_of(trace, trace->origins[op].scope);
    int parts[] = {trace->origins[op].site, library_line_of(trace, op),
                   scope->in_operator ? scope->range : NONE};
    return key_of_bytes(parts, sizeof parts);
}

uint64_t copy_key(const Trace *trace, int op) {
    return place_key(trace, op) + (uint64_t)trace->plan.ops[op].task;
}

static void copy_kept(Trace *to, const Trace *from, const int *kept, int count) {
    for (int i = 0; i < count; i++) {
        to->times[i] = from->times[kept[i]];
        to->origins[i] = from->origins[kept[i]];
    }
    plan_rearrange(&to->plan, kept, count);
}

void trace_keep(Trace *trace, const int *kept, int count) {
    if (count < trace->plan.op_count)
        copy_kept(trace, trace, kept, count);
    find_ops_of_ranks(trace);
}

void find_ops_of_ranks(Trace *trace) {
    Ranks ranks = trace->ranks;
    for (int rank = 0, op = 0; rank < ranks.count; rank++) {
        ranks.at[rank].first = op;
        while (op < trace->plan.op_count &&
               stream_of(&trace->plan, &trace->plan.ops[op])->process == ranks.at[rank].process)
            op++;
        ranks.at[rank].end = op;
    }
}

Trace trace_of_rank(const Trace *trace, int rank) {
    const Rank *own = &trace->ranks.at[rank];
    Trace part = *trace;
    part.plan = plan_slice(&trace->plan, own->first, own->end);
    part.times += own->first;
    part.origins += own->first;
    part.ranks = (Ranks){0};
    int first = 0;
    while (first < trace->range_count && trace->ranges[first].process != own->process)
        first++;
    part.range_count = 0;
    while (first + part.range_count < trace->range_count &&
           trace->ranges[first + part.range_count].process == own->process)
        part.range_count++;
    part.ranges = part.range_count > 0 ? trace->ranges + first : NULL;
    return part;
}

int rank_at(const Trace *trace, int op) {
    int first = 0;
    for (int last = trace->ranks.count - 1; first < last;) {
        int middle = (first + last) / 2;
        if (trace->ranks.at[middle].end <= op)
            first = middle + 1;
        else
            last = middle;
    }
    return first;
}

Trace trace_part(const Trace *trace, const int *kept, int count) {
    Trace part = *trace;
    part.plan = plan_copy(&trace->plan);
    part.times = NEW(OpTimes, count);
    part.origins = NEW(Origin, count);
    copy_kept(&part, trace, kept, count);
    return part;
}

size_t stem_length(const char *name) {
    size_t length = strlen(name);
    while (length > 0 && isdigit((unsigned char)name[length - 1]))
        length--;
    while (length > 0 && name[length] && strchr(" #_-:=", name[length - 1]))
        length--;
    return length;
}

bool range_is_called(const char *name, const char *wanted) {
    return strcmp(name, wanted) == 0 ||
           (stem_length(name) == strlen(wanted) && strncmp(name, wanted, strlen(wanted)) == 0);
}

double last_end(const Trace *trace, Edges edges, bool of_host_waits) {
    double last = -INFINITY;
    for (int i = 0; i < edges.count; i++)
        if ((edges.at[i].kind == EDGE_HOST_WAIT) == of_host_waits)
            last = fmax(last, trace->times[edges.at[i].earlier].end);
    return last;
}
