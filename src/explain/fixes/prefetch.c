// prefetch: managed memory is moved in one piece before a kernel runs, and not page by page as the
// kernel touches it.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

static void move_pages_first(Edit *edit) {
    double waited = 0;
    for (int i = 0; i < edit->plan.op_count && edit->has_page_faults; i++) {
        Recorded *recorded = &edit->plan.ops[i].recorded;
        if (recorded->faulting <= 0)
            continue;
        waited += recorded->faulting;
        recorded->duration -= (1 - PREFETCHED_SHARE) * recorded->faulting;
        recorded->faulting = 0;
        blame(edit, i);
    }
    SET_TEXT(edit->evidence,
             "%d kernel%s wait%s %s in all for managed memory, which arrives page by page",
             edit->count, plural(edit->count), edit->count == 1 ? "s" : "",
             about_time(waited).text);
}

const Fix prefetch_fix = {.name = "prefetch",
                          .forms = {
                              {.name = "prefetch",
                               .change = move_pages_first,
                               .limit = LIMIT_COPY_ENGINE,
                               .trust = TRUST_SURE,
                               .title = "Prefetch the managed memory"},
                          }};
