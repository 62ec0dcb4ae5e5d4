// overlap-host: the host does its own work while the device is busy, and not while it is idle.
#include "base/alloc.h"
#include "fixes/fix.h"

static void cure(Doctor *doctor) {
    if (suffers_from(doctor, LIMIT_HOST_WORK) && doctor->verdict->detail != DETAIL_HOST_FUNCTION)
        offer(doctor, with_cpu_last(doctor->sick),
              "Issue the GPU's work to every stream first, and do the CPU's while it runs.");
}

// With two buffers, the work that followed a wait can come before it. What follows a value that was
// read back may well depend on that value.
static void work_before_waiting(Edit *edit) {
    const Plan *plan = &edit->plan;
    int *waits = list_of_none(plan->thread_count); // the first since the thread last issued work
    bool *has_value = NEW(bool, plan->thread_count);
    double moved = 0;
    for (int i = 0; i < plan->op_count && !edit->has_page_faults; i++) {
        Op *op = &plan->ops[i];
        int *wait = &waits[op->thread];
        if (*wait != NONE && follows_cpu_work(op) && op->woken_by == NONE && op->action != DO_CPU &&
            !has_value[op->thread]) {
            if (edit->count == 0 || edit->blamed[edit->count - 1] != *wait)
                blame(edit, *wait);
            moved += op->recorded.gap;
            plan->ops[*wait].recorded.gap += op->recorded.gap;
            op->recorded.gap = 0;
        }
        if (action_is_work(op->action)) {
            has_value[op->thread] =
                is_read_back(plan, op) || (has_value[op->thread] && *wait == NONE);
            *wait = NONE;
        }
        if (*wait == NONE &&
            (action_only_waits(op->action) || (op->action == DO_D2H && op_blocks(plan, op))))
            *wait = i;
    }
    free(waits);
    free(has_value);
    require_repeats(edit);
    SET_TEXT(edit->evidence,
             "the host waits for the device %d times and then works by itself, for %s in all",
             edit->count, about_time(moved).text);
}

static void move_host_functions(Edit *edit) {
    Plan *plan = &edit->plan;
    int *last = list_of_none(plan->stream_count);
    int *beside = list_of_none(plan->stream_count);
    double moved = 0;
    for (int i = 0; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        int stream = op->stream;
        if (op->action != DO_HOST_FUNCTION || op->node || last[stream] == NONE) {
            last[stream] = action_is_work(op->action) ? i : last[stream];
            continue;
        }
        beside[stream] = beside[stream] == NONE ? add_stream_beside(plan, stream) : beside[stream];
        op->stream = beside[stream];
        plan_add_dependency(plan, i, last[stream]);
        moved += op->recorded.duration;
        blame(edit, i);
    }
    free(last);
    free(beside);
    require_repeats(edit);
    SET_TEXT(edit->evidence,
             "%d host functions hold up the work behind them in their stream, for %s in all",
             edit->count, about_time(moved).text);
}

// With enough workers, a batch is ready when it is asked for.
static void load_in_workers(Edit *edit) {
    double loading = 0;
    for (int i = 0; i < edit->plan.op_count; i++) {
        Op *op = &edit->plan.ops[i];
        if (op->action != DO_CPU || !follows_cpu_work(op))
            continue;
        loading += op->recorded.gap;
        op->recorded.gap = 0;
        blame(edit, i);
    }
    SET_TEXT(edit->evidence,
             "the DataLoader has no workers, so the main process spends %s on loading each batch",
             about_time(loading / fmax(1, edit->count)).text);
}

const Fix overlap_host_fix = {
    cure,
    .forms =
        {{work_before_waiting,
          LIMIT_HOST_WORK,
          DETAIL_NONE,
          "Do the host's work while the GPU runs",
          "Use two host buffers, so that the host works on one while the GPU has the other, and "
          "wait only for the buffer that is needed next.",
          "The host's work does not need the results that it has just waited for.",
          {[PYTORCH] = "Do the host's work for the next pass before the line that waits, or wait a "
                       "pass later. If it fills a pinned tensor, take turns between two, since the "
                       "last upload may still be reading the other.",
           [CUPY] = "Prepare the next chunk in a second pinned array before the line that waits.",
           [JAX] = "Prepare the next batch before the line that waits, since JAX computes in the "
                   "meantime."}},
         {move_host_functions,
          LIMIT_HOST_WORK,
          DETAIL_HOST_FUNCTION,
          "Give the host functions their own stream",
          "Record an event where cudaLaunchHostFunc is now, and launch the function in a second, "
          "non-blocking stream that waits for that event. Wait for that stream too at the end.",
          "The work behind each host function does not need it to have run, and does not overwrite "
          "what it reads.",
          {[CUPY] = "Call launch_host_func on a cupy.cuda.Stream(non_blocking=True) that waits for "
                    "an event of the first stream, and synchronize() it at the end.",
           [PYTORCH] = "",
           [JAX] = ""}},
         {load_in_workers, LIMIT_HOST_WORK, DETAIL_NONE, "Load the batches in worker processes",
          "Give the DataLoader a num_workers above 0.",
          .condition = "There are enough workers, and cores for them, to load a batch in the time "
                       "of a pass. Each worker has its own copy of the dataset, so an "
                       "IterableDataset must share out its items by get_worker_info()."}},
};
