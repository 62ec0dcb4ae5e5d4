// overlap-host: the host does its own work while the device is busy, and not while it is idle.
#include <string.h>

#include "base/alloc.h"
#include "explain/fixes/fix.h"

static bool follows_movable_work(const Edit *edit, int index) {
    // A sleep, a lock and the collector come when they will.
    HostKinds fixed =
        HOST_ASLEEP | HOST_LOCKED_OUT | HOST_AWAITING_GIL | HOST_COLLECTING | HOST_AWAITING_BATCH;
    const Op *op = &edit->plan.ops[index];
    return follows_cpu_work(op) && op->woken_by == NONE && op->action != DO_CPU &&
           2 * host_time(edit, index, fixed) < op->recorded.own_work;
}

// Then the upload may well be made from the download.
static bool was_seen_to_read_and_refill(const Plan *plan) {
    Seen seen = 0;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        seen |= op->seen;
    return (seen & SEEN_READ) && (seen & SEEN_NEW_BYTES);
}

typedef struct {
    int wait;     // the first since the thread last issued work, or NONE
    int steering; // a download among that work which the next depends on, or NONE
    bool has_value;
} Since;

typedef struct {
    double time;
    int wait; // the last that was blamed
} Moved;

static void move_work(Edit *edit, int index, Since since, Moved *moved) {
    if (since.steering != NONE)
        SET_TEXT(edit->refusal,
                 "the host's work after %s chooses the next work from what was downloaded",
                 line_of(edit, since.steering).text);
    if (since.steering != NONE || since.has_value || !is_selected(edit, since.wait))
        return;
    if (moved->wait != since.wait)
        blame(edit, moved->wait = since.wait);
    moved->time += move_host_work(&edit->plan.ops[index], &edit->plan.ops[since.wait]);
    if (edit->selection.recipe->within) // a library's other way has no wait at all
        drop_wait(&edit->plan.ops[since.wait]);
}

// With two buffers, the work that followed a wait can come before it. What follows a single value
// that was read back most likely depends on that value.
static void work_before_waiting(Edit *edit) {
    const Plan *plan = &edit->plan;
    Since *threads = NEW(Since, plan->thread_count);
    Moved moved = {.wait = NONE};
    for (int i = 0; i < plan->op_count && !edit->has_page_faults; i++) {
        Op *op = &plan->ops[i];
        Since *since = &threads[op->thread];
        if (edit->previous[i] == NONE)
            *since = (Since){.wait = NONE, .steering = NONE};
        if (since->wait != NONE && follows_movable_work(edit, i))
            move_work(edit, i, *since, &moved);
        if (action_is_work(op->action) && since->wait != NONE)
            *since = (Since){.wait = NONE, .steering = NONE};
        if (op->action == DO_D2H) {
            since->has_value |= work_of(plan, op)->bytes <= LARGEST_VALUE;
            since->steering = op->seen & SEEN_STEERING ? i : since->steering;
        }
        if (since->wait == NONE &&
            (action_only_waits(op->action) || (op->action == DO_D2H && op_blocks(plan, op))))
            since->wait = i;
    }
    require_repeats(edit);
    free(threads);
    if (was_seen_to_read_and_refill(plan))
        edit->seen = "The host was seen both to read its downloads and to upload new data.";
    SET_TEXT(edit->evidence,
             "the host waits for the device %d times and then works by itself, for %s in all",
             edit->count, about_time(moved.time).text);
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

// The rest of a pass is how long the workers have for each batch.
static void count_workers(Edit *edit, double loading, double awaiting) {
    double rest = 1;
    for (const Op *op = edit->plan.ops; op < edit->plan.ops + edit->plan.op_count; op++)
        rest += op->recorded.gap + recorded_or(op->recorded.call, 0) +
                recorded_or(op->recorded.duration, 0);
    double needed = fmin(99, 1 + 2 * fmax(awaiting, loading) / rest);
    if (awaiting > loading)
        SET_TEXT(edit->evidence,
                 "the main process waits %s a pass for the DataLoader's workers, and about %.1f "
                 "times as many would keep up",
                 about_time(each_pass(edit, awaiting)).text, needed);
    else
        SET_TEXT(edit->evidence,
                 "the DataLoader has no workers, so the main process spends %s a pass on loading, "
                 "and %.0f workers would keep up",
                 about_time(each_pass(edit, loading)).text, ceil(needed));
}

// A batch is all that is loaded between two pieces of work. A worker's must still be taken.
static void load_in_workers(Edit *edit) {
    double loading = 0;
    double awaiting = 0;
    bool has_batch = false;
    for (int i = 0; i < edit->plan.op_count; i++) {
        Op *op = &edit->plan.ops[i];
        if (host_time(edit, i, HOST_LOADING | HOST_AWAITING_BATCH) >= LEAST_OWN_WORK_US) {
            double loaded = take_host_time(edit, i, HOST_LOADING);
            awaiting += take_host_time(edit, i, HOST_AWAITING_BATCH);
            loading += loaded;
            if (loaded > 0 && !has_batch)
                add_own_work(op, TAKING_A_BATCH_US);
            has_batch |= loaded > 0;
            blame(edit, i);
        }
        has_batch &= !action_is_work(op->action);
    }
    count_workers(edit, loading, awaiting);
}

// The account's largest row of the host's own work, if that is at a line of the user's; or NULL.
static const PathRow *largest_host_row(const Account *account) {
    for (const PathRow *row = account->at; row < account->at + account->count; row++)
        if (row->cause == CAUSE_HOST || row->cause == CAUSE_BLOCKED) {
            bool is_named = !starts_with(row->name, BEFORE) && !strstr(row->range, DATA_LOADER);
            return is_named && row->line > 0 ? row : NULL;
        }
    return NULL;
}

static bool is_at_row(const Trace *trace, int site, const PathRow *row) {
    return site != NONE && trace->sites[site].line == row->line &&
           strcmp(trace->sites[site].file, row->file) == 0;
}

// What one line does in one go, whatever calls it makes in between.
typedef struct {
    double time;
    double with_gil; // Python runs one thread at a time, so the loop stands still for this part
    double in_users_code;
    bool is_gil_seen;
} Chore;

static void add_chore(Chore *all, Chore one) {
    all->time += one.time;
    all->with_gil += one.with_gil;
    all->in_users_code += one.in_users_code;
    all->is_gil_seen |= one.is_gil_seen;
}

// Where no sample shows it, the user's own Python holds it, and a library's may.
static bool holds_gil(const Edit *edit, const Scope *scope) {
    if (scope->gil != GIL_NOT_SEEN || edit->trace->framework == PLAIN_CUDA)
        return scope->gil == GIL_HELD;
    return scope->doing == DOING_OWN_WORK ||
           (scope->doing == DOING_HELPER && edit->selection.assumes_least);
}

// Takes what the row's line does out of the time before an operation.
static void take_work_at(Edit *edit, int op, const PathRow *row, Chore *chore) {
    for (HostPart part = host_parts(edit, op, HOST_WORKING); next_host_part(&part);)
        if (is_at_row(edit->trace, part.place->site, row)) {
            chore->time += take_host_part(edit, part);
            const Scope *scope = scope_of(edit->trace, part.place->scope);
            chore->with_gil += holds_gil(edit, scope) ? part.time : 0;
            chore->in_users_code += scope->doing == DOING_OWN_WORK ? part.time : 0;
            chore->is_gil_seen |= scope->gil != GIL_NOT_SEEN;
        }
}

// Before that operation, the loop waits for the thread's last job and gives it the next. Gives the
// new job.
static int hand_over(Edit *edit, Rewrite *rewrite, int op, Chore chore, int last_job) {
    const Op loop = edit->plan.ops[op];
    int call = rewrite_add(rewrite, wait_for_job(&loop, last_job, HAND_OVER_US + chore.with_gil));
    blame(edit, op);
    return rewrite_add(
        rewrite, job_in_thread(&loop, edit->plan.thread_count, call, chore.time - chore.with_gil));
}

// Where a value that another line reads back steers the launches, the host's work is most likely
// what works that out.
static bool is_in_a_chain(Edit *edit, const PathRow *row) {
    for (int i = 0; i < edit->plan.op_count; i++) {
        const Op *op = &edit->plan.ops[i];
        if (op->action == DO_D2H && (op->seen & SEEN_STEERING) &&
            !is_at_row(edit->trace, edit->trace->origins[op->origin].site, row))
            return true;
    }
    return false;
}

// What the host does between a line's own launches is part of issuing them, as when a library
// chooses a kernel. Only the thread that launches can do that.
static bool launches_kernels(const Edit *edit, const PathRow *row) {
    for (const Op *op = edit->plan.ops; op < edit->plan.ops + edit->plan.op_count; op++)
        if (op->action == DO_KERNEL &&
            is_at_row(edit->trace, edit->trace->origins[op->origin].site, row))
            return true;
    return false;
}

// A compiled line that calls nothing takes long only within a loop, of which it is but a part.
static bool is_within_a_loop(const Edit *edit, const PathRow *row) {
    return edit->trace->framework == PLAIN_CUDA && strcmp(row->name, row->caller) == 0;
}

static void tell_chores(Edit *edit, const PathRow *row, Chore all) {
    SET_TEXT(
        edit->evidence,
        "the host does more of its own work at this line than at any other: %d times, for %s each",
        edit->count, about_time(all.time / fmax(1, edit->count)).text);
    if (all.is_gil_seen && 2 * all.with_gil > all.time)
        SET_TEXT(edit->refusal,
                 "%.0f%% of the work at %s holds the GIL, so a thread would only take turns with "
                 "the loop",
                 100 * all.with_gil / all.time,
                 file_and_line(&(Site){.file = row->file, .line = row->line}).text);
}

static void work_in_a_thread(Edit *edit) {
    const PathRow *row = largest_host_row(edit->account);
    if (!row || edit->has_page_faults || is_in_a_chain(edit, row) || launches_kernels(edit, row) ||
        is_within_a_loop(edit, row))
        return;
    Rewrite rewrite = {.plan = &edit->plan};
    Chore next = {0};
    Chore all = {0};
    for (int i = 0, count = edit->plan.op_count, job = NONE; i < count; i++) {
        if (follows_cpu_work(&edit->plan.ops[i]))
            take_work_at(edit, i, row, &next);
        int site = edit->trace->origins[edit->plan.ops[i].origin].site;
        if (next.time > 0 && !op_is_in_graph(&edit->plan.ops[i]) &&
            (!is_at_row(edit->trace, site, row) || i + 1 == count)) {
            job = hand_over(edit, &rewrite, i, next, job);
            add_chore(&all, next);
            next = (Chore){0};
        }
        rewrite_keep(&rewrite, i);
    }
    // The user's own Python is better moved before a wait, where it need not share the GIL.
    bool is_own_python = edit->trace->framework != PLAIN_CUDA && 2 * all.in_users_code > all.time;
    edit->is_a_guess = row != edit->account->at || is_own_python;
    rewrite_end(&rewrite);
    edit->plan.thread_count++;
    if (edit->count == 1) // it may not come again
        edit->count = 0;
    tell_chores(edit, row, all);
}

const Fix overlap_host_fix = {
    .name = "overlap-host",
    .causes = 1 << CAUSE_HOST,
    .attempt = "Overlapping the host's work",
    .forms = {
        {.name = "loader",
         .change = load_in_workers,
         .limit = LIMIT_HOST_WORK,
         .trust = TRUST_ASKED,
         .title = "Give the DataLoader more workers",
         .condition = "the machine has a free core for each worker",
         .check = "nproc gives the cores that the job may use."},
        {.name = "thread",
         .change = work_in_a_thread,
         .limit = LIMIT_HOST_WORK,
         .trust = TRUST_ASKED,
         .title = "Do this line's work in another thread",
         .condition = "the work can be done a pass ahead, or be left to finish later",
         .check =
             "Look at whether it needs the last pass's results and feeds the next launch too."},
        {.name = "work-first",
         .change = work_before_waiting,
         .is_at_the_call = true,
         .limit = LIMIT_HOST_WORK,
         .trust = TRUST_ASKED,
         .title = "Do the host's work while the GPU runs",
         .condition = "the next launch does not need what the host works out after the wait",
         .check = "Look at whether that work feeds the next launch, and is not a sleep that sets "
                  "the pace."},
        {.name = "host-function",
         .change = move_host_functions,
         .limit = LIMIT_HOST_WORK,
         .detail = DETAIL_HOST_FUNCTION,
         .trust = TRUST_ASKED,
         .title = "Give the host functions their own stream",
         .condition =
             "the work behind each host function neither needs it nor overwrites what it reads",
         .check = "Compare what the function touches with what the next kernels do."},
    }};
