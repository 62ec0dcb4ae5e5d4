#include "recording/trace/series.h"

#include "base/alloc.h"

// The name of the profiler's step that holds this time, or NONE. The times must come in order.
static int step_at(const Trace *own, double time, int *next, const Range **step) {
    for (; *next < own->range_count && own->ranges[*next].when.from <= time; ++*next)
        if (range_is_called(own->plan.names->at[own->ranges[*next].name], "ProfilerStep"))
            *step = &own->ranges[*next];
    return *step && time < (*step)->when.to ? (*step)->name : NONE;
}

// A send and its receive are of one kind.
static uint64_t key_of(const Task *task, int rank, int step) {
    int other = abs(task->peer) - 1; // NONE for a collective of the whole group
    int sender = task->peer > 0 ? rank : other;
    int receiver = task->peer < 0 ? rank : other;
    int parts[] = {task->name, (int)task->group, step, sender, receiver};
    return key_of_bytes(parts, sizeof parts);
}

static void add_rank(const Trace *trace, int rank, Ids *keys, Kinds *kinds) {
    const Rank *own = &trace->ranks.at[rank];
    Trace part = trace_of_rank(trace, rank);
    const Range *step = NULL;
    for (int i = own->first, next = 0; i < own->end; i++) {
        const Op *op = &trace->plan.ops[i];
        if (op->action != DO_KERNEL || !op_communicates(&trace->plan, op))
            continue;
        int index = ids_add(keys, key_of(&trace->plan.tasks[op->task], own->number,
                                         step_at(&part, trace->times[i].called, &next, &step)));
        if (index == kinds->count)
            PUSH(kinds->at, kinds->count, (Kind){0});
        Kind *kind = &kinds->at[index];
        if (kind->count == 0 || kind->at[kind->count - 1].rank != rank)
            PUSH(kind->at, kind->count, (Series){.rank = rank});
        Series *series = &kind->at[kind->count - 1];
        PUSH(series->ops, series->count, i);
    }
    plan_free(&part.plan);
}

Kinds kinds_of(const Trace *trace) {
    Kinds kinds = {.at = grow(NULL, 0, sizeof(Kind))};
    Ids keys = {0};
    for (int rank = 0; rank < trace->ranks.count; rank++)
        add_rank(trace, rank, &keys, &kinds);
    ids_free(&keys);
    return kinds;
}

void kinds_free(Kinds *kinds) {
    for (Kind *kind = kinds->at; kind < kinds->at + kinds->count; kind++) {
        for (int i = 0; i < kind->count; i++)
            free(kind->at[i].ops);
        free(kind->at);
    }
    free(kinds->at);
}
