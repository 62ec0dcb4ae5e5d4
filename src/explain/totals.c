#include "explain/totals.h"

#include <string.h>

#include "base/alloc.h"
#include "explain/account/places.h"

const char *const total_kind_names[] = {"pass", "kernel", "copy", "call", NULL};
ONE_ROW_EACH(total_kind_names, TOTAL_KINDS);

typedef struct {
    TotalKind kind;
    const char *name;
    int count;
    int pass; // the latest that had any
    double time;
    double in_pass, in_passes, squares; // the squares are of the earlier passes' times
} Tally;

typedef struct {
    Ids names;
    Tally *at;
    int count;
} Tallies;

static void close_pass(Tally *tally) {
    tally->squares += tally->in_pass * tally->in_pass;
    tally->in_pass = 0;
}

// Names are told apart by their addresses. `pass` may be NONE.
static void tally(Tallies *tallies, TotalKind kind, const char *name, int pass, double time) {
    int index = ids_add(&tallies->names, (uintptr_t)name * TOTAL_KINDS + kind);
    if (index == tallies->count)
        PUSH(tallies->at, tallies->count, ((Tally){kind, .name = name}));
    Tally *own = &tallies->at[index];
    own->count++;
    own->time += time;
    if (pass != own->pass)
        close_pass(own);
    own->pass = pass;
    own->in_pass += pass == NONE ? 0 : time;
    own->in_passes += pass == NONE ? 0 : time;
}

static void tally_op(Tallies *tallies, const Trace *trace, int index, int pass, int device) {
    const Plan *plan = &trace->plan;
    const Op *op = &plan->ops[index];
    const Task *task = &plan->tasks[op->task];
    const OpTimes *times = &trace->times[index];
    if (!op_is_in_graph(op) && !op->unseen && op->action != DO_NOTHING && op->action != DO_CPU)
        tally(tallies, TOTAL_CALL, op_call_name(plan, op), pass, times->returned - times->called);
    if (action_is_work(op->action) && stream_of(plan, op)->device == device)
        tally(tallies, op->action == DO_KERNEL ? TOTAL_KERNEL : TOTAL_COPY,
              op->action == DO_KERNEL ? plan->names->at[task->name] : copy_name(plan, op), pass,
              times->end - times->start);
}

static int longest_first(const void *left, const void *right) {
    const Tally *a = left;
    const Tally *b = right;
    return (a->time < b->time) - (a->time > b->time);
}

static Total total_of(Tally *tally, int gpu, int passes, Interval window) {
    close_pass(tally);
    double mean = passes > 0 ? tally->in_passes / passes : NAN;
    double squares = fmax(0, tally->squares - passes * mean * mean);
    Total total = {.kind = tally->kind,
                   .gpu = gpu,
                   .count = tally->count,
                   .time = tally->time,
                   .share = 100 * tally->time / interval_length(window),
                   .each_pass = mean,
                   .spread = passes > 1 ? sqrt(squares / (passes - 1)) : NAN};
    SET_TEXT(total.name, "%s", tally->name);
    return total;
}

void add_up(const Trace *trace, int gpu, const Passes *passes, Interval window, int most,
            AllTotals *all) {
    Tallies tallies = {0};
    for (int i = 0, next = 0; i < trace->plan.op_count; i++) {
        while (passes->count > 0 && next <= passes->count && passes->starts[next] <= i)
            next++;
        tally_op(&tallies, trace, i, next > passes->count ? NONE : next - 1, gpu);
    }
    if (tallies.count > 1)
        qsort(tallies.at, (size_t)tallies.count, sizeof *tallies.at, longest_first);
    double usual = median_pass(passes);
    all->at[all->count++] = (Total){.kind = TOTAL_PASS,
                                    .gpu = gpu,
                                    .name = "pass",
                                    .count = passes->count,
                                    .time = interval_length(window),
                                    .share = 100,
                                    .each_pass = usual,
                                    .spread = spread_of_passes(passes, usual)};
    for (int i = 0; i < tallies.count && i < most - 1; i++)
        all->at[all->count++] = total_of(&tallies.at[i], gpu, passes->count, window);
    free(tallies.at);
    ids_free(&tallies.names);
}

static int in_order(const void *left, const void *right) {
    const Total *a = left;
    const Total *b = right;
    if (a->gpu != b->gpu)
        return a->gpu < b->gpu ? -1 : 1;
    if ((a->kind == TOTAL_PASS) != (b->kind == TOTAL_PASS))
        return a->kind == TOTAL_PASS ? -1 : 1;
    if (a->time != b->time)
        return a->time > b->time ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

void totals_sort(AllTotals *all) {
    qsort(all->at, (size_t)all->count, sizeof *all->at, in_order);
}

Totals totals_of(const AllTotals *all, int gpu) {
    Totals totals = {all->at, 0};
    const Total *end = all->at + all->count;
    while (totals.at < end && (totals.at->gpu != gpu || totals.at->kind != TOTAL_PASS))
        totals.at++;
    while (totals.at + totals.count < end && totals.at[totals.count].gpu == gpu)
        totals.count++;
    return totals;
}
