// bucket: a run of small collectives becomes one. This needs the other ranks' recordings, since one
// rank's collectives include its waits for them.
#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "explain/fixes/fix.h"

enum { MOST_IN_A_BUCKET = 1024 };

static bool is_shared_with_others(const Plan *plan, const Op *op) {
    return op_collective(plan, op) != NONE && !op_is_in_graph(op) &&
           plan->tasks[op->task].peer == 0;
}

static bool is_small(const Plan *plan, const Op *op) {
    const Work *work = work_of(plan, op);
    return work->bytes > 0 ? work->bytes <= LARGEST_SMALL_MESSAGE
                           : work->grid <= MOST_CHANNELS_IF_SMALL;
}

// The next collective of the same kind, past no more than the short kernels that scale a tensor; or
// NONE.
static int next_alike(const Edit *edit, int first) {
    const Plan *plan = &edit->plan;
    const Task *task = &plan->tasks[plan->ops[first].task];
    for (int i = edit->next[first], kernels = 0; i != NONE; i = edit->next[i]) {
        const Op *op = &plan->ops[i];
        if (op_blocks(plan, op) || op->woken_by != NONE)
            return NONE;
        if (is_shared_with_others(plan, op))
            return plan->tasks[op->task].name == task->name &&
                           plan->tasks[op->task].group == task->group
                       ? i
                       : NONE;
        if (action_is_work(op->action) &&
            (++kernels > MOST_KERNELS_BETWEEN || op->recorded.duration > SLOW_CALL_US))
            return NONE;
    }
    return NONE;
}

// The user joins the tensors, which would scramble a gather's or a scatter's result.
static bool can_be_bucketed(const Plan *plan, const Op *op) {
    return is_shared_with_others(plan, op) &&
           strstr(plan->names->at[plan->tasks[op->task].name], "AllReduce");
}

// The last of the run does for them all. Gives the operation after it.
static int fill_bucket(Edit *edit, int first, int *buckets) {
    Plan *plan = &edit->plan;
    int run[MOST_IN_A_BUCKET];
    double durations[MOST_IN_A_BUCKET];
    int count = 0;
    int64_t bytes = 0;
    for (int i = first; i != NONE && is_small(plan, &plan->ops[i]) && count < MOST_IN_A_BUCKET;
         i = next_alike(edit, i)) {
        durations[count] = plan->ops[i].recorded.duration;
        bytes += work_of(plan, &plan->ops[i])->bytes;
        run[count++] = i;
    }
    if (count < FEWEST_MERGED)
        return first + 1;
    for (int i = 0; i < count; i++) {
        blame(edit, run[i]);
        if (i + 1 < count) {
            drop_call(&plan->ops[run[i]]);
            drop_dispatch(&plan->ops[run[i + 1]]);
        }
    }
    plan->ops[run[count - 1]].recorded.duration =
        (float)(median(durations, count) + transfer_us(bytes, edit->profile->copy.up));
    ++*buckets;
    return run[count - 1] + 1;
}

static void bucket_collectives(Edit *edit) {
    const Plan *plan = &edit->plan;
    int *busy_until = NEW(int, plan->thread_count);
    int buckets = 0;
    for (int i = 0; i < plan->op_count; i++)
        if (i >= busy_until[plan->ops[i].thread] && can_be_bucketed(plan, &plan->ops[i]))
            busy_until[plan->ops[i].thread] = fill_bucket(edit, i, &buckets);
    free(busy_until);
    SET_TEXT(edit->evidence,
             "%d small collectives come in runs of about %.0f, and each waits for all the ranks",
             edit->count, edit->count / fmax(1, buckets));
}

const Fix bucket_fix = {
    .name = "bucket",
    .forms = {
        {.name = "bucket",
         .change = bucket_collectives,
         .limit = LIMIT_LAUNCH,
         .trust = TRUST_ASKED,
         .title = "Send the small collectives as one",
         .condition = "none of them needs the result of the one before",
         .check = "Look at what is computed between them. A kernel's name does not tell a MAX from "
                  "a SUM, so look at each call's operation too."},
    }};
