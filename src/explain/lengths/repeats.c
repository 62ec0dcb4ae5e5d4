// How each launch compares with the same one a pass earlier, and so which downloads steer the work
// that follows them. A launch is the same one if it is the same kernel in the same shape, from the
// same stack and after the same kernel, and as many of those have come before it in its pass.
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "explain/lengths/baseline.h"

// Of the launches that share some key.
typedef struct {
    int pass;        // the latest that had any, or NONE
    int pass_before; // the one before that, or NONE
    int count;       // in the latest
    Digest digest;   // of the last launch
    int step;        // by which its numbers had changed, or NONE
} History;

typedef struct {
    Ids keys;
    History *at;
} Histories;

// Where a part is NONE, the key stands for all the launches that share the other parts.
typedef struct {
    int name, kernel_before, stack;
    int task;
    int number; // among those in its pass, from 1
} LaunchKey;

// Counts one more launch. The pointer holds until the next call.
static History *count_launch(Histories *all, LaunchKey key, int pass) {
    int known = all->keys.count;
    int index = ids_add(&all->keys, key_of_bytes(&key, sizeof key));
    if (index == known)
        PUSH(all->at, known, ((History){.pass = NONE, .step = NONE}));
    History *history = &all->at[index];
    if (history->pass != pass) {
        history->pass_before = history->pass;
        history->pass = pass;
        history->count = 0;
    }
    history->count++;
    return history;
}

static Seen compare(History *history, Digest now) {
    Digest before = history->digest;
    if (!before.numbers || !now.numbers)
        return 0;
    int step = (now.numbers - before.numbers + DIGEST_PRIME) % DIGEST_PRIME;
    Seen numbers =
        step == history->step || history->step == NONE ? SEEN_COUNTING : SEEN_NEW_NUMBERS;
    history->step = step;
    Seen seen = (step ? numbers : 0) | (before.pointers != now.pointers ? SEEN_NEW_POINTERS : 0) |
                (before.structs != now.structs ? SEEN_NEW_STRUCTS : 0);
    return seen ? seen : SEEN_SAME_LAUNCH;
}

// Work that comes only in some passes, as an optimizer's step does with accumulated gradients, is
// compared with the last pass that had its kernel in any shape.
static void compare_launches(Trace *trace, const Passes *passes) {
    const Plan *plan = &trace->plan;
    Histories all = {0};
    int *last_kernel = list_of_none(plan->thread_count);
    for (int i = 0, pass = 0; i < plan->op_count && passes->count > 1; i++) {
        Op *op = &plan->ops[i];
        while (pass + 1 < passes->count && i >= passes->starts[pass + 1])
            pass++;
        if (op->action != DO_KERNEL || op->node)
            continue;
        const Origin *origin = &trace->origins[i];
        LaunchKey key = {plan->tasks[op->task].name, last_kernel[op->thread], origin->stack, NONE,
                         NONE};
        int due = count_launch(&all, key, pass)->pass_before;
        key.task = op->task;
        key.number = count_launch(&all, key, pass)->count;
        History *same = count_launch(&all, key, pass);
        if (pass > 1) // the first pass follows other work, so it is counted differently
            op->seen |= due != NONE && same->pass_before == due ? compare(same, origin->digest)
                                                                : SEEN_NEW_SHAPE;
        same->digest = origin->digest;
        last_kernel[op->thread] = key.name;
    }
    ids_free(&all.keys);
    free(all.at);
    free(last_kernel);
}

// These operators read back the size of their result.
static bool sets_a_size(const Trace *trace, int op) {
    for (const Scope *scope = scope_of(trace, trace->origins[op].scope); scope->name != NONE;
         scope = scope_of(trace, scope->outer)) {
        const char *name = trace->plan.names->at[scope->name];
        if (strcmp(name, "aten::nonzero") == 0 || strcmp(name, "aten::masked_select") == 0 ||
            strstr(name, "aten::unique") || strstr(name, "aten::_unique"))
            return true;
    }
    return false;
}

// What changes in a thread's work up to its next kernel.
typedef struct {
    bool shape, numbers, small_upload;
} Ahead;

// By kernel: whether its shape differs from that of its last launch from the same place, with a
// download in between. Every pass may have the same shapes in turn, and still choose them so.
static bool *find_reshaped(const Trace *trace) {
    const Plan *plan = &trace->plan;
    bool *reshaped = NEW(bool, plan->op_count);
    Ids places = {0};
    int *last_tasks = NEW(int, plan->op_count); // by place
    for (int i = 0, download = NONE; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        download = op->action == DO_D2H ? i : download;
        if (op->action != DO_KERNEL || download == NONE)
            continue;
        uint64_t key[] = {copy_key(trace, download), (uint64_t)plan->tasks[op->task].name};
        int known = places.count;
        int place = ids_add(&places, key_of_bytes(key, sizeof key));
        reshaped[i] = place < known && last_tasks[place] != op->task;
        last_tasks[place] = op->task;
        download = NONE;
    }
    ids_free(&places);
    free(last_tasks);
    return reshaped;
}

// By operation, for downloads: SEEN_CHOOSING if the launch that follows changed, and SEEN_STEERING
// if that or a small upload did. A large upload in between is the next batch, which brings its own
// shapes and labels.
static Seen *find_changes(const Trace *trace) {
    const Plan *plan = &trace->plan;
    Seen *changes = NEW(Seen, plan->op_count);
    Ahead *threads = NEW(Ahead, plan->thread_count);
    bool *reshaped = find_reshaped(trace);
    bool is_batch_ahead = false; // any thread may upload it
    for (int i = plan->op_count - 1; i >= 0; i--) {
        const Op *op = &plan->ops[i];
        Ahead *ahead = &threads[op->thread];
        if (op->action == DO_KERNEL) {
            *ahead = (Ahead){.shape = reshaped[i] || (op->seen & SEEN_NEW_SHAPE),
                             .numbers = op->seen & SEEN_NEW_NUMBERS};
            is_batch_ahead = false;
        } else if (op->action == DO_H2D && work_of(plan, op)->bytes > LARGEST_CHOICE) {
            is_batch_ahead = true;
        } else if (op->action == DO_H2D) {
            ahead->small_upload |= (op->seen & SEEN_NEW_BYTES) != 0;
        }
        if (op->action != DO_D2H || was_always(op, SEEN_UNREAD, SEEN_READ))
            continue;
        bool is_a_truth = work_of(plan, op)->bytes == 1; // which can only choose a branch
        bool launch_changes = ahead->shape || (ahead->numbers && !is_a_truth);
        if ((launch_changes && !is_batch_ahead) || sets_a_size(trace, i))
            changes[i] = SEEN_CHOOSING | SEEN_STEERING;
        else if (ahead->small_upload && !is_batch_ahead)
            changes[i] = SEEN_STEERING;
    }
    free(threads);
    free(reshaped);
    return changes;
}

// Two batches that take turns at two buffers leave each buffer as it was. An upload repeats itself
// only if the one that it was compared with came a pass earlier at most.
static void discount_batches_in_turn(Trace *trace, const Passes *passes) {
    Plan *plan = &trace->plan;
    Ids sizes = {0};
    int *uploads = NEW(int, plan->task_count); // by size
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (op->action == DO_H2D)
            uploads[ids_add(&sizes, (uint64_t)work_of(plan, op)->bytes)]++;
    for (int i = 0; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        if (op->action != DO_H2D)
            continue;
        int count = uploads[ids_find(&sizes, (uint64_t)work_of(plan, op)->bytes)];
        long each_pass = passes->count > 0 ? lround((double)count / passes->count) : 1;
        if (trace->origins[i].same_bytes_apart > MAX(1, each_pass))
            op->seen &= ~SEEN_SAME_BYTES;
    }
    ids_free(&sizes);
    free(uploads);
}

// A download gets the bit if those at its place often show it.
static void note_by_place(Trace *trace, const Seen *changes, Seen bit) {
    const Plan *plan = &trace->plan;
    Ids places = {0};
    int *votes = NEW(int, plan->op_count); // by place
    for (int i = 0; i < plan->op_count; i++)
        if (plan->ops[i].action == DO_D2H)
            votes[ids_add(&places, copy_key(trace, i))] +=
                changes[i] & bit ? STEERS_ONE_IN - 1 : -1;
    for (int i = 0; i < plan->op_count; i++)
        if (plan->ops[i].action == DO_D2H && votes[ids_find(&places, copy_key(trace, i))] > 0)
            plan->ops[i].seen |= bit;
    ids_free(&places);
    free(votes);
}

void note_repeats(Trace *trace, const Passes *passes) {
    compare_launches(trace, passes);
    discount_batches_in_turn(trace, passes);
    Seen *changes = find_changes(trace);
    note_by_place(trace, changes, SEEN_STEERING);
    note_by_place(trace, changes, SEEN_CHOOSING);
    free(changes);
}
