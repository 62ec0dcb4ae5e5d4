// async: the host stops waiting for the device between one piece of work and the next.
#include "base/alloc.h"
#include "explain/fixes/fix.h"

enum { READ_EVERY = 16, MOST_CALLS_AROUND = 64 };

// What a thread has issued since it last waited.
typedef struct {
    int stream; // NONE for nothing, or SEVERAL
    int last;
    int last_before; // the batch before's, or NONE
    uint64_t buffers;
    uint64_t streams;  // a bit for each
    uint64_t kernels;  // those that every one of its streams runs
    bool is_read;      // the host was seen to read one of its downloads
    bool has_download; // that one, or any since its last kernel
} Batch;

typedef struct {
    Edit *edit;
    uint64_t *kernels; // by stream: a bit for each of its kernels' names
} Waits;

static void add_to_batch(const Waits *waits, Batch *batch, int index) {
    const Edit *edit = waits->edit;
    const Op *op = &edit->plan.ops[index];
    batch->kernels =
        waits->kernels[op->stream] & (batch->last == NONE ? UINT64_MAX : batch->kernels);
    batch->stream = one_or_several(batch->stream, op->stream);
    batch->last = index;
    batch->streams |= UINT64_C(1) << op->stream % 64;
    batch->buffers |= op->buffers;
    bool is_download = op->action == DO_D2H && !op_blocks(&edit->plan, op) &&
                       !was_always(op, SEEN_UNREAD, SEEN_READ);
    batch->is_read |= is_download && (op->seen & SEEN_READ);
    // A kernel that is given host memory may leave its results there.
    batch->has_download = is_download || (op->seen & SEEN_HOST_MEMORY) || batch->is_read ||
                          (batch->has_download && op->action != DO_KERNEL);
}

// NONE if this thread or another has something else to do first, which may need the wait.
static int work_straight_after(const Edit *edit, int op) {
    const Op *ops = edit->plan.ops;
    for (op = edit->next[op]; op != NONE; op = edit->next[op]) {
        if (follows_cpu_work(&ops[op]) || ops[op].woken_by != NONE ||
            actions[ops[op].action].sets_up || action_only_waits(ops[op].action))
            return NONE;
        if (action_is_work(ops[op].action))
            return op;
    }
    return NONE;
}

// The work that a wait holds back for no reason of the host's; or NONE. An event that was not
// recorded may have been there to time the work, or to free a buffer.
static int work_held_back(const Edit *edit, int index, Batch batch) {
    const Op *op = &edit->plan.ops[index];
    bool is_unknown = op->action == DO_EVENT_SYNC && op->slot == NONE;
    return is_unknown || op->never_waits || batch.stream == NONE || batch.has_download ||
                   (batch.stream == SEVERAL && op->action != DO_DEVICE_SYNC)
               ? NONE
               : work_straight_after(edit, index);
}

// Some frameworks wait after an upload unless they are told not to, whatever the host does next.
static bool is_uploads_own(const Edit *edit, int wait) {
    const Op *ops = edit->plan.ops;
    int upload = op_before(edit, wait);
    return frameworks[edit->trace->framework].waits_after_uploads && ops[wait].action == DO_SYNC &&
           upload != NONE && ops[upload].action == DO_H2D && wait_after(edit, upload) == wait &&
           is_same_line(edit, upload, wait);
}

// Streams that run the same kernel, or are given other buffers, may be lanes of separate work.
// Others are stages, which need each other's results. So are streams that all start again after
// each wait.
static bool may_be_lanes(const Waits *waits, Batch batch, const Op *next) {
    bool starts_again = (batch.streams >> next->stream % 64 & 1) &&
                        next->stream != waits->edit->plan.ops[batch.last].stream;
    return !starts_again && ((waits->kernels[next->stream] & batch.kernels) ||
                             (batch.stream != SEVERAL && next->action == DO_KERNEL &&
                              next->buffers && batch.buffers && !(next->buffers & batch.buffers)));
}

// Where the wait may order one stream after another, the device keeps that order.
static void lift_wait(Waits *waits, int index, Batch batch) {
    Edit *edit = waits->edit;
    const Op *ops = edit->plan.ops;
    if (batch.stream == SEVERAL && ops[index].action == DO_SYNC &&
        ops[index].stream == ops[batch.last].stream && !op_is_in_graph(&ops[batch.last]))
        batch.stream = ops[index].stream; // it never waited for the others
    int next = work_held_back(edit, index, batch);
    if (next == NONE || is_uploads_own(edit, index))
        return;
    int stream = edit->plan.ops[next].stream;
    bool crosses = batch.stream != stream;
    bool are_lanes = crosses && may_be_lanes(waits, batch, &ops[next]);
    if (!is_selected(edit, index))
        return;
    Op *op = &edit->plan.ops[index];
    blame(edit, index);
    drop_call(op);
    if (batch.stream == SEVERAL && !are_lanes) {
        op->action = DO_JOIN;
        op->stream = stream;
    } else if (crosses && !are_lanes) {
        plan_add_dependency(&edit->plan, next, batch.last);
    }
}

// Of several downloads in a row, the host need wait only for the last.
static void lift_copy(Edit *edit, int index) {
    Op *op = &edit->plan.ops[index];
    int next = work_straight_after(edit, index);
    if (!op->synchronous || op_is_pageable_copy(&edit->plan, op) || next == NONE ||
        (op->action == DO_D2H && edit->plan.ops[next].action != DO_D2H) ||
        !is_selected(edit, index))
        return;
    blame(edit, index);
    op->synchronous = false;
    forget_call(op);
}

// With a second buffer on the device, it need wait only for the work of the batch before.
static void lift_wait_before_upload(Waits *waits, int index, Batch batch) {
    Edit *edit = waits->edit;
    const Op *ops = edit->plan.ops;
    int next = work_held_back(edit, index, batch);
    if (next == NONE || ops[next].action != DO_H2D || ops[batch.last].action != DO_KERNEL ||
        ops[next].stream == ops[batch.last].stream || !is_selected(edit, index))
        return;
    blame(edit, index);
    drop_call(&edit->plan.ops[index]);
    if (batch.last_before != NONE)
        plan_add_dependency(&edit->plan, next, batch.last_before);
}

static void lift_uploads_wait(Waits *waits, int index, Batch batch) {
    Edit *edit = waits->edit;
    if (batch.has_download || !is_uploads_own(edit, index) || !is_selected(edit, index))
        return;
    blame(edit, index);
    drop_call(&edit->plan.ops[index]);
}

typedef void Lift(Waits *waits, int index, Batch batch);

static void lift_all(Edit *edit, Lift *lift) {
    const Plan *plan = &edit->plan;
    Waits waits = {.edit = edit, .kernels = NEW(uint64_t, plan->stream_count)};
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (op->action == DO_KERNEL)
            waits.kernels[op->stream] |= UINT64_C(1) << plan->tasks[op->task].name % 64;
    Batch *batches = NEW(Batch, plan->thread_count);
    for (int i = 0; i < plan->op_count && !edit->has_page_faults; i++) {
        const Op *op = &plan->ops[i];
        Batch *batch = &batches[op->thread];
        if (edit->previous[i] == NONE)
            *batch = (Batch){.stream = NONE, .last = NONE, .last_before = NONE};
        if (action_only_waits(op->action)) {
            lift(&waits, i, *batch);
            bool had_kernel = batch->last != NONE && plan->ops[batch->last].action == DO_KERNEL;
            *batch = (Batch){.stream = NONE,
                             .last = NONE,
                             .last_before = had_kernel ? batch->last : batch->last_before};
        } else if (action_is_work(op->action)) {
            if (lift == lift_wait)
                lift_copy(edit, i);
            add_to_batch(&waits, batch, i);
        }
    }
    free(batches);
    free(waits.kernels);
    require_repeats(edit);
}

static void drop_waits(Edit *edit) {
    lift_all(edit, lift_wait);
    SET_TEXT(edit->evidence, "the host waits for the device %d times, only to issue more work",
             edit->count);
}

static void upload_before_waiting(Edit *edit) {
    lift_all(edit, lift_wait_before_upload);
    SET_TEXT(
        edit->evidence,
        "%d times, the host waits for a kernel before it starts the next upload in another stream",
        edit->count);
}

static void drop_uploads_waits(Edit *edit) {
    lift_all(edit, lift_uploads_wait);
    SET_TEXT(edit->evidence, "%d uploads each wait for all the work before them", edit->count);
}

// By thread: the one stream that it gives work to, if no other thread does; or else NONE or
// SEVERAL.
static int *streams_of_threads(const Plan *plan) {
    int *streams = list_of_none(plan->thread_count);
    int *users = list_of_none(plan->stream_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (action_is_work(op->action)) {
            streams[op->thread] = one_or_several(streams[op->thread], op->stream);
            users[op->stream] = one_or_several(users[op->stream], op->thread);
        }
    for (int thread = 0; thread < plan->thread_count; thread++)
        if (streams[thread] >= 0 && users[streams[thread]] == SEVERAL)
            streams[thread] = SEVERAL;
    free(users);
    return streams;
}

// Whether those threads issue more of the work than all the others, and so are what the program is
// about.
static bool issue_most_work(const Plan *plan, const bool *threads) {
    int lead = 0;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (action_is_work(op->action))
            lead += threads[op->thread] ? 1 : -1;
    return lead > FEWEST_REPEATS;
}

// A thread that was only waited for may run for as long as the others do, and would then hide their
// gain. One whose kernels leave room, and that wakes no other, is left out of the plan.
static void leave_out_bystanders(Edit *edit, bool *matters) {
    Op *ops = edit->plan.ops;
    for (const Op *op = ops; op < ops + edit->plan.op_count; op++) {
        matters[op->thread] |= op->action == DO_KERNEL && !is_narrow_kernel(edit, op);
        if (op->woken_by != NONE && edit->previous[op - ops] != NONE)
            matters[ops[op->woken_by].thread] |=
                op_blocks(&edit->plan, &ops[op->woken_by]) && matters[op->thread];
    }
    for (Op *op = ops; op < ops + edit->plan.op_count; op++)
        if (!matters[op->thread]) {
            drop_call(op);
            op->recorded = (Recorded){0};
        }
}

static void wait_for_own_stream(Edit *edit) {
    Plan *plan = &edit->plan;
    int *streams = streams_of_threads(plan);
    bool *is_changed = NEW(bool, plan->thread_count);
    int working = 0;
    for (int thread = 0; thread < plan->thread_count; thread++)
        working += streams[thread] != NONE;
    for (int i = 0; i < plan->op_count && working > 1; i++) {
        Op *op = &plan->ops[i];
        if (op->action != DO_DEVICE_SYNC || streams[op->thread] < 0 ||
            plan->streams[streams[op->thread]].kind == STREAM_DEFAULT || !is_selected(edit, i))
            continue;
        op->action = DO_SYNC;
        op->stream = streams[op->thread];
        is_changed[op->thread] = true;
        blame(edit, i);
    }
    require_repeats(edit);
    if (edit->count > 0 && issue_most_work(plan, is_changed))
        leave_out_bystanders(edit, is_changed);
    free(streams);
    free(is_changed);
    SET_TEXT(edit->evidence,
             "%d times, a thread with a stream of its own waits for the whole device, and so for "
             "other threads' work. The saving is that thread's",
             edit->count);
}

static void drop_time_at(Edit *edit, int op, int site) {
    Op *own = &edit->plan.ops[op];
    double time = 0;
    for (Piece piece = pieces_of(edit->trace, own->origin); next_piece(&piece);) {
        const Scope *scope = scope_of(edit->trace, piece.scope);
        time += scope->site == site && scope->doing != DOING_OWN_WORK ? piece.time : 0;
    }
    add_own_work(own, (float)-time);
}

// Another thread makes the download, while the line that asked for it waits for that thread.
static void drop_hand_overs(Edit *edit, int download, int wait) {
    const Plan *plan = &edit->plan;
    int site = edit->trace->origins[plan->ops[download].origin].site;
    int first = download;
    while (first != NONE && plan->ops[first].woken_by == NONE &&
           download - first < MOST_CALLS_AROUND)
        first = edit->previous[first];
    if (site == NONE || first == NONE || plan->ops[first].woken_by == NONE)
        return;
    drop_time_at(edit, first, site);
    Op *asker = &edit->plan.ops[plan->ops[first].woken_by];
    if (action_only_waits(asker->action))
        drop_wait(asker);
    for (int i = wait + 1; i < plan->op_count && i < wait + MOST_CALLS_AROUND; i++)
        if (plan->ops[i].woken_by == wait)
            drop_time_at(edit, i, site);
}

// A library may record an event between a download and its wait.
static int wait_within_line(const Edit *edit, int download) {
    int next = op_after(edit, download);
    bool records = next != NONE && actions[edit->plan.ops[next].action].marker &&
                   is_same_line(edit, download, next);
    return wait_after(edit, records ? next : download);
}

static void skip_read_back(Edit *edit, int index) {
    Op *ops = edit->plan.ops;
    int before = op_before(edit, index);
    int after = wait_within_line(edit, index);
    if (before != NONE && action_only_waits(ops[before].action) && !follows_cpu_work(&ops[index]))
        drop_wait(&ops[before]);
    if (after != NONE) {
        if (frameworks[edit->trace->framework].downloads_in_a_helper)
            drop_hand_overs(edit, index, after);
        drop_wait(&ops[after]);
    }
    drop_dispatch(&ops[index]);
    drop_call(&ops[index]);
}

static void refuse_read_back(Edit *edit, int index) {
    const Op *op = &edit->plan.ops[index];
    if (*edit->refusal)
        return;
    if (op->seen & SEEN_STEERING)
        SET_TEXT(edit->refusal, "the value that is read back at %s steers the work that follows it",
                 line_of(edit, index).text);
    else if (!is_made_directly(edit->trace, op->origin) &&
             !is_a_known_wait(edit->trace, op->origin))
        SET_TEXT(edit->refusal, "the value is read back within a library, at %s",
                 line_of(edit, index).text);
}

static bool takes_input(const Plan *plan) {
    int uploads = 0;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        uploads += op->action == DO_H2D;
    return uploads >= FEWEST_REPEATS;
}

// Downloads in a row move data piece by piece. This goes by the recording, as the edit drops some.
static bool is_one_of_several(const Edit *edit, int download) {
    const Plan *plan = &edit->trace->plan;
    int origin = edit->plan.ops[download].origin;
    for (int step = -1; step <= 1; step += 2) {
        int op = origin + step;
        while (op >= 0 && op < plan->op_count && !action_is_work(plan->ops[op].action))
            op += step;
        if (op >= 0 && op < plan->op_count && plan->ops[op].action == DO_D2H)
            return true;
    }
    return false;
}

// Where each pass takes new input, more than a number is likely its result, such as a server's
// reply. Each place is counted by itself, so that the reads which are kept come in the same pass.
static void read_back_less_often(Edit *edit) {
    const Plan *plan = &edit->plan;
    bool is_one_number = takes_input(plan) || edit->trace->framework != PLAIN_CUDA;
    int64_t largest = is_one_number ? LARGEST_NUMBER : LARGEST_INLINE_UPLOAD;
    Ids places = {0};
    int *counts = NEW(int, plan->op_count); // by place
    for (int i = 0; i < plan->op_count && !edit->has_page_faults; i++) {
        const Op *op = &plan->ops[i];
        if (op->action != DO_D2H || op_is_in_graph(op) || work_of(plan, op)->bytes > largest ||
            (!op_blocks(plan, op) && wait_after(edit, i) == NONE))
            continue;
        if (work_of(plan, op)->bytes > LARGEST_NUMBER && is_one_of_several(edit, i))
            continue;
        if ((op->seen & SEEN_STEERING) || !is_selected(edit, i)) {
            refuse_read_back(edit, i);
        } else {
            blame(edit, i);
            bool is_kept =
                ++counts[ids_add(&places, copy_key(edit->trace, op->origin))] % READ_EVERY == 0;
            if (!is_kept || edit->selection.recipe->within) // a library's option drops them all
                skip_read_back(edit, i);
        }
    }
    ids_free(&places);
    free(counts);
    require_repeats(edit);
    SET_TEXT(edit->evidence, "the host stops %d times to read a value back from the device",
             edit->count);
}

const Fix async_fix = {
    .name = "async",
    .causes = 1 << CAUSE_WAIT,
    .attempt = "Waiting less",
    .forms = {
        {.name = "read-back",
         .change = read_back_less_often,
         .is_at_the_call = true,
         .limit = LIMIT_HOST_BLOCK,
         .detail = DETAIL_SYNC,
         .trust = TRUST_LOSSY,
         .title = "Read values back less often",
         .condition = "the host can do with every 16th value",
         .check = "Look at what is done with the value. A log or a test for convergence can wait, "
                  "and the choice of the next work cannot."},
        {.name = "no-wait",
         .change = drop_waits,
         .is_at_the_call = true,
         .limit = LIMIT_HOST_BLOCK,
         .detail = DETAIL_SYNC,
         .trust = TRUST_ASKED,
         .title = "Stop waiting between launches",
         .condition = "nothing after those waits needs the work to have ended",
         .check =
             "Look after each wait for a read of a result, a write to an uploaded buffer, a timer "
             "such as cudaEventElapsedTime, or another stream's kernel that reads the results."},
        {.name = "upload-wait",
         .change = drop_uploads_waits,
         .is_at_the_call = true,
         .limit = LIMIT_HOST_BLOCK,
         .detail = DETAIL_SYNC,
         .trust = TRUST_ASKED,
         .title = "Stop waiting after uploads",
         .condition = "the host leaves each buffer alone until its copy has run",
         .check = "Look for a write to an uploaded tensor before the next wait."},
        {.name = "next-upload",
         .change = upload_before_waiting,
         .is_at_the_call = true,
         .limit = LIMIT_HOST_BLOCK,
         .detail = DETAIL_SYNC,
         .trust = TRUST_ASKED,
         .title = "Start the next upload while the kernel runs",
         .condition = "the upload does not need the results of the kernel before it",
         .check = "Look at where the uploaded data comes from."},
        {.name = "own-stream",
         .change = wait_for_own_stream,
         .is_at_the_call = true,
         .limit = LIMIT_HOST_BLOCK,
         .detail = DETAIL_SYNC,
         .trust = TRUST_ASKED,
         .title = "Wait for the thread's own stream",
         .condition =
             "this thread's time is what counts, and it needs no other thread's results there",
         .check = "Look for a buffer that another thread's kernels write."},
    }};
