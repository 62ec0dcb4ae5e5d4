// prefetch: managed memory is moved in one piece before a kernel runs, and not page by page as the
// kernel touches it.
#include "base/alloc.h"
#include "fixes/fix.h"

// A recording need not show how many bytes the faults moved. Pages come by faults at about a
// seventh of the link's speed.
#define PREFETCHED_SHARE 0.15F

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

const Fix prefetch_fix = {
    .forms =
        {{move_pages_first,
          LIMIT_COPY_ENGINE,
          DETAIL_NONE,
          "Prefetch the managed memory",
          "Call cudaMemPrefetchAsync in the kernel's stream before the launch. If the host works "
          "on that memory next, prefetch it back too, which can win more than is counted here.",
          "The kernel uses most of what is prefetched, and that fits the GPU's memory.",
          {[PYTORCH] = "Keep those tensors in ordinary device memory.",
           [CUPY] = "Call prefetch(stream) on the ManagedMemory before the launch, or use "
                    "ordinary device arrays.",
           [JAX] = "Unset TF_FORCE_UNIFIED_MEMORY, if the data fits the GPU."}}},
};
