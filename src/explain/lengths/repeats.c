// How each launch compares with the same one a pass earlier, and so which downloads steer the work
// that follows them. A launch is the same one if it is the same kernel in the same shape, from the
// same stack and after the same kernel, and as many of those have come before it in its pass.
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "explain/lengths/baseline.h"

typedef struct {
    int pass;
    Digest digest;
    int step; // of its numbers since the pass before, or NONE
} Latest;

static Seen compare(Latest *latest, Digest now) {
    Digest before = latest->digest;
    if (!before.numbers || !now.numbers)
        return 0;
    int step = (now.numbers - before.numbers + DIGEST_PRIME) % DIGEST_PRIME;
    Seen numbers = step == latest->step || latest->step == NONE ? SEEN_COUNTING : SEEN_NEW_NUMBERS;
    latest->step = step;
    Seen seen = (step ? numbers : 0) | (before.pointers != now.pointers ? SEEN_NEW_POINTERS : 0) |
                (before.structs != now.structs ? SEEN_NEW_STRUCTS : 0);
    return seen ? seen : SEEN_SAME_LAUNCH;
}

// Numbers keys from 0, and keeps something for each.
typedef struct {
    Ids keys;
    Latest *at;
} Table;

static Latest *entry_for(Table *table, uint64_t key) {
    int known = table->keys.count;
    int index = ids_add(&table->keys, key);
    if (index == known)
        PUSH(table->at, known, ((Latest){.pass = NONE, .step = NONE}));
    return &table->at[index];
}

// Work that comes only in some passes, as an optimizer's step does with accumulated gradients, is
// compared with the last pass that had it. Gives that pass, or NONE.
static int last_pass_with(Latest *kernel, int pass) {
    if (kernel->pass != pass)
        *kernel = (Latest){.pass = pass, .step = kernel->pass};
    return kernel->step;
}

static void compare_launches(Trace *trace, const Passes *passes) {
    const Plan *plan = &trace->plan;
    Table counts = {0}; // each one's step is how often it has come in its pass
    Table launches = {0};
    Table kernels = {0}; // whatever their shapes
    int *last_kernel = list_of_none(plan->thread_count);
    for (int i = 0, pass = 0; i < plan->op_count && passes->count > 1; i++) {
        Op *op = &plan->ops[i];
        while (pass + 1 < passes->count && i >= passes->starts[pass + 1])
            pass++;
        if (op->action != DO_KERNEL || op->node)
            continue;
        int name = plan->tasks[op->task].name;
        int key[] = {name, last_kernel[op->thread], trace->origins[i].stack, NONE, NONE};
        int due = last_pass_with(entry_for(&kernels, key_of_bytes(key, sizeof key)), pass);
        key[3] = op->task;
        Latest *count = entry_for(&counts, key_of_bytes(key, sizeof key));
        *count = (Latest){.pass = pass, .step = count->pass == pass ? count->step + 1 : 1};
        key[4] = count->step;
        Latest *latest = entry_for(&launches, key_of_bytes(key, sizeof key));
        if (pass > 1) // the first pass follows other work, so it is counted differently
            op->seen |= latest->pass != NONE && latest->pass == due
                            ? compare(latest, trace->origins[i].digest)
                            : SEEN_NEW_SHAPE;
        latest->pass = pass;
        latest->digest = trace->origins[i].digest;
        last_kernel[op->thread] = name;
    }
    ids_free(&counts.keys);
    ids_free(&launches.keys);
    free(counts.at);
    free(launches.at);
    ids_free(&kernels.keys);
    free(kernels.at);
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
    Table last = {0}; // each one's step is its task
    for (int i = 0, download = NONE; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        download = op->action == DO_D2H ? i : download;
        if (op->action != DO_KERNEL || download == NONE)
            continue;
        uint64_t key[] = {copy_key(trace, download), (uint64_t)plan->tasks[op->task].name};
        Latest *latest = entry_for(&last, key_of_bytes(key, sizeof key));
        reshaped[i] = latest->step != NONE && latest->step != op->task;
        latest->step = op->task;
        download = NONE;
    }
    ids_free(&last.keys);
    free(last.at);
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
