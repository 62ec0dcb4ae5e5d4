// split: a large copy and the kernel beside it are cut into chunks on several streams, so that one
// chunk's copy runs while another's kernel does.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

enum { STREAMS = 4, MOST_CHUNKS = 16, MOST_STAGES = 8 };

// One kernel with the uploads straight before it and the downloads straight after it.
typedef struct {
    int ops[MOST_STAGES];
    int count, chunks;
    int kernel;
    int64_t bytes; // of its largest copy
} Stages;

static bool is_large_copy(const Edit *edit, int op, Action action, int stream) {
    const Op *own = op == NONE ? NULL : &edit->plan.ops[op];
    return own && own->action == action && own->stream == stream && !op_is_in_graph(own) &&
           !op_is_pageable_copy(&edit->plan, own) && own->dependencies == NONE &&
           work_of(&edit->plan, own)->bytes >= STREAMS * SMALLEST_CHUNK;
}

static bool follows_at_once(const Edit *edit, int op) {
    return !follows_cpu_work(&edit->plan.ops[op]) && edit->plan.ops[op].woken_by == NONE;
}

// Each chunk's copy must still be worth a call, and its kernel must still fill the GPU.
static int chunks_for(const Edit *edit, const Stages *stages) {
    int64_t blocks = work_of(&edit->plan, &edit->plan.ops[stages->kernel])->grid;
    int chunks = MOST_CHUNKS;
    while (chunks >= STREAMS &&
           (stages->bytes / chunks < SMALLEST_CHUNK || blocks / chunks < edit->profile->device.sms))
        chunks /= 2;
    return chunks >= STREAMS ? chunks : 0;
}

static Stages stages_around(const Edit *edit, int kernel) {
    const Op *ops = edit->plan.ops;
    int stream = ops[kernel].stream;
    int first = kernel;
    for (int uploads = 0; uploads < MOST_STAGES / 2 && follows_at_once(edit, first) &&
                          is_large_copy(edit, op_before(edit, first), DO_H2D, stream);
         uploads++)
        first = op_before(edit, first);
    Stages stages = {.kernel = kernel};
    for (int op = first; op != NONE && stages.count < MOST_STAGES; op = op_after(edit, op)) {
        if (op > kernel && !(is_large_copy(edit, op, DO_D2H, stream) && follows_at_once(edit, op)))
            break;
        stages.ops[stages.count++] = op;
        if (op != kernel && work_of(&edit->plan, &ops[op])->bytes > stages.bytes)
            stages.bytes = work_of(&edit->plan, &ops[op])->bytes;
    }
    stages.chunks = chunks_for(edit, &stages);
    return stages;
}

typedef struct {
    Edit *edit;
    Rewrite rewrite;
    int *chunk_tasks; // by task and number of chunks, or NONE
    int *lanes;       // by stream: the first of those beside it, or NONE
    int *last;        // likewise, its latest operation
} Splitter;

static void shrink_to_a_chunk(Splitter *splitter, Op *op, int chunks) {
    Plan *plan = &splitter->edit->plan;
    int *task = &splitter->chunk_tasks[op->task * (MOST_CHUNKS + 1) + chunks];
    if (*task == NONE) {
        Task part = plan->tasks[op->task];
        part.work.bytes /= chunks;
        part.work.grid /= chunks;
        *task = plan_add_task(plan, part);
    }
    op->task = *task;
    op->recorded.duration /= (float)chunks;
    if (op->action != DO_KERNEL)
        op->recorded.duration += (float)splitter->edit->profile->copy.least;
    op->crossed = false;
    forget_call(op);
}

// The last chunk stays in the stream, and there the others are waited for.
static void split(Splitter *splitter, const Stages *stages) {
    Plan *plan = &splitter->edit->plan;
    int last = stages->ops[stages->count - 1];
    int stream = plan->ops[last].stream;
    for (int lane = 1; splitter->lanes[stream] == NONE && lane < STREAMS; lane++)
        add_stream_beside(plan, stream);
    if (splitter->lanes[stream] == NONE)
        splitter->lanes[stream] = plan->stream_count - (STREAMS - 1);
    for (int i = 0; i < stages->count; i++) {
        blame(splitter->edit, stages->ops[i]);
        shrink_to_a_chunk(splitter, &plan->ops[stages->ops[i]], stages->chunks);
        plan->ops[stages->ops[i]].synchronous &= stages->ops[i] == last;
    }
    for (int chunk = 0; chunk + 1 < stages->chunks; chunk++) {
        int lane = chunk % STREAMS;
        for (int i = 0; i < stages->count; i++) {
            Op op = plan->ops[stages->ops[i]];
            op.stream = lane + 1 == STREAMS ? stream : splitter->lanes[stream] + lane;
            op.synchronous = false;
            int added = rewrite_add(&splitter->rewrite, op);
            if (i == 0 && chunk < STREAMS && splitter->last[stream] != NONE)
                plan_add_dependency(plan, added, splitter->last[stream]);
            if (i + 1 == stages->count && chunk + STREAMS >= stages->chunks)
                plan_add_dependency(plan, last, added);
            Op *own = &plan->ops[stages->ops[i]]; // only the first chunk follows the host's work
            drop_own_work(own);
            own->woken_by = NONE;
        }
    }
}

// Those that can be split, in the order of their first operations. Free the list.
static Stages *find_stages(Edit *edit, int *count) {
    Stages *found = NULL;
    for (int i = 0; i < edit->plan.op_count; i++) {
        const Op *op = &edit->plan.ops[i];
        if (op->action != DO_KERNEL || op_is_in_graph(op) || op->dependencies != NONE ||
            op_communicates(&edit->plan, op))
            continue;
        Stages stages = stages_around(edit, i);
        bool is_later = *count == 0 || stages.ops[0] > found[*count - 1].ops[0];
        if (stages.chunks > 0 && is_later && is_selected(edit, i))
            PUSH(found, *count, stages);
    }
    return found;
}

static void tell_stages(Edit *edit, const Stages *stages, double length) {
    SET_TEXT(
        edit->evidence,
        "copies of %s and a kernel of %s take turns in one stream. The saving is for %d chunks "
        "on %d streams, and this measures that shape: streamlab run pipeline bytes=%lldMiB "
        "length=%.0fus chunks=1,%d streams=%d",
        about_size(stages->bytes).text, about_time(length).text, stages->chunks, STREAMS,
        (long long)(stages->bytes / MIB), fmax(1, length), stages->chunks, STREAMS);
}

static void split_into_chunks(Edit *edit) {
    Plan *plan = &edit->plan;
    int count = 0;
    Stages *all = find_stages(edit, &count);
    if (count == 0)
        return;
    tell_stages(edit, all, plan->ops[all->kernel].recorded.duration);
    Splitter splitter = {.edit = edit,
                         .rewrite = {.plan = plan},
                         .chunk_tasks = list_of_none(plan->task_count * (MOST_CHUNKS + 1)),
                         .lanes = list_of_none(plan->stream_count),
                         .last = list_of_none(plan->stream_count)};
    for (int i = 0, next = 0, end = plan->op_count; i < end; i++) {
        if (next < count && all[next].ops[0] == i)
            split(&splitter, &all[next++]);
        rewrite_keep(&splitter.rewrite, i);
        if (op_is_queued(&plan->ops[i]))
            splitter.last[plan->ops[i].stream] = i;
    }
    rewrite_end(&splitter.rewrite);
    free(all);
    free(splitter.chunk_tasks);
    free(splitter.lanes);
    free(splitter.last);
}

const Fix split_fix = {
    .name = "split",
    .forms = {{.name = "split",
               .change = split_into_chunks,
               .is_at_the_call = true,
               .limit = LIMIT_SERIAL,
               .trust = TRUST_GUESS,
               .title = "Cut the copies and the kernel into chunks on several streams",
               .condition = "each part of the kernel's output needs only that part of its input",
               .check = "Look at which elements a thread reads. One that reads its neighbours "
                        "needs chunks that overlap."}}};
