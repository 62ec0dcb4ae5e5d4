// overlap-host: a DataLoader's batches are ready when they are asked for, as it has enough workers.
#include <string.h>

#include "base/alloc.h"
#include "explain/fixes/fixes.h"

#define LEAST_RAISE \
    1.1 // of the workers; a shorter wait is the handing over of a batch that is ready

typedef struct {
    double loading, awaiting; // in the main process, and for workers
    int site;
} Loader;

static bool is_in_loader(const Trace *trace, const Scope *scope) {
    for (; scope->name != NONE || scope->outer != NONE; scope = scope_of(trace, scope->outer))
        if (scope->name != NONE && strstr(trace->plan.names->at[scope->name], DATA_LOADER))
            return true;
    return false;
}

static Loader loader_before(const Edit *edit, int op) {
    const Trace *trace = edit->trace;
    Loader loader = {.site = NONE};
    double longest = 0;
    for (Piece piece = pieces_of(trace, edit->plan.ops[op].origin); next_piece(&piece);) {
        const Scope *scope = scope_of(trace, piece.scope);
        if (!is_in_loader(trace, scope))
            continue;
        const char *title = scope->title == NONE ? "" : trace->plan.names->at[scope->title];
        bool awaits = strcmp(title, LOADERS_WORKERS) == 0 || strstr(title, WORKERS_LOADER);
        if (scope->takes_batch && !awaits)
            continue;
        *(awaits ? &loader.awaiting : &loader.loading) += piece.time;
        if (piece.time > longest && scope->site != NONE) {
            longest = piece.time;
            loader.site = scope->site;
        }
    }
    return loader;
}

bool follows_loading(const Edit *edit, int op) {
    Loader loader = loader_before(edit, op);
    return loader.loading + loader.awaiting > 0;
}

// The rest of a pass is how long the workers have for each batch.
static void advise_workers(Edit *edit, Loader all) {
    double passes = fmax(1, edit->passes->count);
    double whole = 0;
    for (const Op *op = edit->plan.ops; op < edit->plan.ops + edit->plan.op_count; op++)
        whole += op->recorded.gap + recorded_or(op->recorded.call, 0) +
                 recorded_or(op->recorded.duration, 0);
    if (all.awaiting > all.loading) {
        double factor = fmin(99, 1 + 2 * all.awaiting / fmax(1, whole));
        edit->count = factor < LEAST_RAISE ? 0 : edit->count;
        SET_TEXT(edit->evidence, "the main process waits %s a pass for the DataLoader's workers",
                 about_time(all.awaiting / passes).text);
        SET_TEXT(edit->advice,
                 "Raise the DataLoader's num_workers to about %.1f times what it is, or make each "
                 "item quicker to load.",
                 factor);
        return;
    }
    SET_TEXT(edit->evidence,
             "the DataLoader has no workers, so the main process spends %s a pass on loading",
             about_time(all.loading / passes).text);
    SET_TEXT(edit->advice,
             "Give the DataLoader num_workers=%.0f or more. Each worker has its own copy of the "
             "dataset, so an IterableDataset must share out its items by get_worker_info().",
             fmin(99, ceil(1 + 2 * all.loading / fmax(1, whole))));
}

void load_in_workers(Edit *edit) {
    Loader all = {.site = NONE};
    double longest = 0;
    for (int i = 0; i < edit->plan.op_count; i++) {
        Op *op = &edit->plan.ops[i];
        Loader loader = follows_cpu_work(op) ? loader_before(edit, i) : (Loader){0};
        double time = fmin(op->recorded.gap, loader.loading + loader.awaiting);
        if (time < LEAST_OWN_WORK_US)
            continue;
        add_own_work(op, (float)-time);
        blame(edit, i);
        all.loading += loader.loading;
        all.awaiting += loader.awaiting;
        if (time > longest && loader.site != NONE) {
            longest = time;
            edit->site = loader.site;
        }
    }
    edit->blames_gaps = true;
    advise_workers(edit, all);
}
