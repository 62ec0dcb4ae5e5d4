// freeze: Python's full collections stop walking the objects that were made at start-up.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

static int line_that_collects(const Edit *edit, int op) {
    for (Piece piece = pieces_of(edit->trace, edit->plan.ops[op].origin); next_piece(&piece);)
        if (is_titled(edit->trace, piece.scope, COLLECTING))
            return scope_of(edit->trace, piece.scope)->site;
    return NONE;
}

static void freeze_old_objects(Edit *edit) {
    double all = 0;
    double *at_site = NEW(double, edit->trace->site_count);
    for (int i = 0; i < edit->plan.op_count; i++) {
        Op *op = &edit->plan.ops[i];
        double time = op->recorded.gap < FULL_COLLECTION_US ? 0 : time_titled(edit, i, COLLECTING);
        if (time < FULL_COLLECTION_US)
            continue;
        int site = line_that_collects(edit, i);
        if (site != NONE &&
            (at_site[site] += time) > (edit->site == NONE ? 0 : at_site[edit->site]))
            edit->site = site;
        add_own_work(op, (float)-time);
        blame(edit, i);
        all += time;
    }
    free(at_site);
    if (edit->count == 1) // it may not come again
        edit->count = 0;
    SET_TEXT(edit->evidence, "the garbage collector stops the program %d times, for %s in all",
             edit->count, about_time(all).text);
}

const Fix freeze_fix = {
    .name = "freeze",
    .forms = {
        {.name = "freeze",
         .change = freeze_old_objects,
         .limit = LIMIT_HOST_WORK,
         .trust = TRUST_ASKED,
         .title = "Keep Python's collector away from the start-up objects",
         .condition = "most of the program's objects are made before the loop",
         .check = "Compare len(gc.get_objects()) before the loop and after it."},
    }};
