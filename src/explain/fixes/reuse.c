// reuse: what a loop makes and destroys, or asks again, in every pass is done once before it.
#include <string.h>

#include "base/alloc.h"
#include "explain/fixes/fix.h"

// One CUDA function.
typedef struct {
    int calls, passes;
    int last_pass; // a pass here is the time between two pieces of work
    double time;
    float longest[3]; // of its calls, in order
} Use;

typedef struct {
    Use *uses; // by name
    int fewest_passes;
    bool frees_recur, unloads_recur;
} Habits;

static bool sets_up(const Op *op) {
    return op->action == DO_MALLOC || op->action == DO_FREE || op->action == DO_SET_UP ||
           op->action == DO_LOAD;
}

static void add_call(Use *use, float time, int pass) {
    use->calls++;
    use->passes += use->last_pass != pass;
    use->last_pass = pass;
    use->time += time;
    for (int i = 0; i < COUNT_OF(use->longest); i++) {
        float shorter = fminf(time, use->longest[i]);
        use->longest[i] = fmaxf(time, use->longest[i]);
        time = shorter;
    }
}

// Libraries that start one after another make a few such calls too, so with no loop it takes more.
static Habits habits_of(const Edit *edit) {
    const Plan *plan = &edit->plan;
    Habits habits = {.uses = NEW(Use, plan->names->count),
                     .fewest_passes = FEWEST_REPEATS * (edit->passes->count ? 1 : FEWEST_REPEATS)};
    for (int i = 0, pass = 1; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        pass += action_is_work(op->action);
        if (!sets_up(op))
            continue;
        Use *use = &habits.uses[plan->tasks[op->task].call];
        add_call(use, op->recorded.call, pass);
        bool is_frequent = use->passes >= habits.fewest_passes;
        habits.frees_recur |= is_frequent && op->action == DO_FREE;
        habits.unloads_recur |= is_frequent && strstr(op_call_name(plan, op), "Unload");
    }
    return habits;
}

// Memory that is never freed is still in use, and cannot serve again. Nor is a module that stays
// the same one. Starting CUDA or a library must still be done.
static bool recurs(const Habits *habits, const Plan *plan, const Op *op) {
    if (!sets_up(op))
        return false;
    const Use *use = &habits->uses[plan->tasks[op->task].call];
    bool starts_up = op->recorded.call > FIRST_USE * use->longest[2];
    return use->passes >= habits->fewest_passes && !starts_up &&
           (op->action != DO_MALLOC || habits->frees_recur) &&
           (op->action != DO_LOAD || habits->unloads_recur);
}

static bool is_costly(const Habits *habits, const Plan *plan, const Op *op) {
    if (!recurs(habits, plan, op))
        return false;
    const Use *use = &habits->uses[plan->tasks[op->task].call];
    return op->action == DO_FREE || use->time >= COSTLY_CALL_US * use->calls;
}

// From `first` up to the thread's next work. A wait that leads straight to such a call only makes
// it safe, and goes too. But a copy's wait remains, even where a free served as that wait. The
// short gaps among such calls are a library's.
static double empty_pass(Edit *edit, const Habits *habits, int first, bool copies) {
    const Plan *plan = &edit->plan;
    double time = 0;
    bool among = false;
    for (int i = first; i != NONE && !action_is_work(plan->ops[i].action); i = edit->next[i]) {
        Op *op = &plan->ops[i];
        int next = op_after(edit, i);
        bool guards = action_only_waits(op->action) && !copies && next != NONE &&
                      recurs(habits, plan, &plan->ops[next]) && !follows_cpu_work(&plan->ops[next]);
        if (!guards && !recurs(habits, plan, op)) {
            among &= op->action == DO_CALL;
            copies &= !op_blocks(plan, op);
            continue;
        }
        if (is_costly(habits, plan, op))
            blame(edit, i);
        time += op->recorded.call;
        if (among)
            drop_dispatch(op);
        bool ends_a_copy = copies && op->action == DO_FREE;
        drop_call(op);
        op->action = ends_a_copy ? DO_DEVICE_SYNC : op->action;
        copies &= !ends_a_copy;
        among = true;
    }
    return time;
}

// A line that loads or unloads a module in each pass and launches nothing makes or destroys a
// library's plan. All that it does goes, with its copies and its time between calls.
static double empty_lines(Edit *edit, const Habits *habits) {
    const Plan *plan = &edit->plan;
    const Trace *trace = edit->trace;
    enum { SETS_UP = 1, LAUNCHES = 2 };
    uint8_t *uses = NEW(uint8_t, trace->site_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count && habits->unloads_recur; op++) {
        int site = trace->origins[op->origin].site;
        if (site != NONE && op->action == DO_KERNEL)
            uses[site] |= LAUNCHES;
        else if (site != NONE && is_costly(habits, plan, op) &&
                 strstr(op_call_name(plan, op), "Module"))
            uses[site] |= SETS_UP;
    }
    double time = 0;
    for (int i = 0; i < plan->op_count && habits->unloads_recur; i++) {
        Op *op = &plan->ops[i];
        int site = trace->origins[op->origin].site;
        if (site == NONE || uses[site] != SETS_UP || op->action == DO_NOTHING)
            continue;
        if (is_costly(habits, plan, op))
            blame(edit, i);
        time += recorded_or(op->recorded.call, 0);
        if (edit->previous[i] != NONE &&
            trace->origins[plan->ops[edit->previous[i]].origin].site == site)
            op->recorded = (Recorded){0};
        drop_call(op);
    }
    free(uses);
    return time;
}

static void set_up_once(Edit *edit) {
    const Plan *plan = &edit->plan;
    Habits habits = habits_of(edit);
    int *pass_start = list_of_none(plan->thread_count);
    bool *copies = NEW(bool, plan->thread_count); // since the last wait of an earlier pass
    bool *waited = NEW(bool, plan->thread_count);
    double time = empty_lines(edit, &habits);
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        int thread = op->thread;
        pass_start[thread] = pass_start[thread] == NONE ? i : pass_start[thread];
        waited[thread] |= op_blocks(plan, op);
        if (action_is_work(op->action)) {
            copies[thread] = (action_is_copy(op->action) && !op_blocks(plan, op)) ||
                             (copies[thread] && !waited[thread]);
            waited[thread] = false;
            pass_start[thread] = NONE;
        } else if (is_costly(&habits, plan, op)) {
            time += empty_pass(edit, &habits, pass_start[thread], copies[thread]);
        }
    }
    edit->once = time / fmax(FEWEST_REPEATS, edit->passes->count);
    free(habits.uses);
    free(pass_start);
    free(copies);
    free(waited);
    SET_TEXT(edit->evidence,
             edit->count == 1 ? "%d call allocates, frees, creates or asks for something that is "
                                "set up again and again, and takes %s%s"
                              : "%d calls allocate, free, create or ask for the same kind of thing "
                                "again and again, and take %s%s",
             edit->count, about_time(time).text,
             habits.frees_recur ? "; each free also waits for the whole device" : "");
}

const Fix reuse_fix = {
    .name = "reuse",
    .forms = {
        {.name = "reuse",
         .change = set_up_once,
         .limit = LIMIT_HOST_BLOCK,
         .detail = DETAIL_ALLOCATION,
         .trust = TRUST_ASKED,
         .title = "Set up once, outside the loop",
         .condition =
             "nothing relies on a fresh buffer or handle, or on a free's wait for the whole device",
         .check = "Look for sizes that change, for a result that is kept past its pass, and for a "
                  "read of a result with only a free before it."},
    }};
