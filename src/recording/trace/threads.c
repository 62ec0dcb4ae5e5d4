// Threads hand work to each other outside CUDA, where a recording cannot see it. PyTorch's main
// thread sleeps while another runs the backward pass, for example. If that sleep counted as the
// main thread's own work, nothing that sped up the backward pass would seem to help.
//
// Two threads whose calls hardly ever overlap are taken to wait for each other, and so is a thread
// that samples show to sleep between jobs. A call that only asks about something does not count, as
// a signal handler or a finalizer may make one at any time.
#include "base/alloc.h"
#include "recording/trace/builder.h"

enum { MOST_LOOKED_BACK = 8, TURNS_A_FIRST_OVERLAP = 20, TURNS_AN_OVERLAP = 100 };

// A turn is a call that follows another thread's.
typedef struct {
    Ids pairs;
    int *overlaps, *turns; // by pair
} Turns;

static uint64_t pair_of(const Op *a, const Op *b) {
    return a->thread < b->thread ? key_of_pair((uint32_t)a->thread, (uint32_t)b->thread)
                                 : key_of_pair((uint32_t)b->thread, (uint32_t)a->thread);
}

// A call that issues nothing and waits for nothing.
static bool is_idle_call(const Trace *trace, const Op *op) {
    const Task *task = &trace->plan.tasks[op->task];
    return task->action == DO_QUERY || (op->action == DO_CALL && !op->target_unknown);
}

static Turns count_turns(const Trace *trace) {
    const Op *ops = trace->plan.ops;
    Turns turns = {.overlaps = NEW(int, trace->plan.op_count),
                   .turns = NEW(int, trace->plan.op_count)};
    for (int i = 1; i < trace->plan.op_count; i++) {
        if (ops[i].thread == ops[i - 1].thread)
            continue;
        int pair = ids_add(&turns.pairs, pair_of(&ops[i], &ops[i - 1]));
        turns.turns[pair]++;
        turns.overlaps[pair] += trace->times[i].called < trace->times[i - 1].returned &&
                                !is_idle_call(trace, &ops[i]) && !is_idle_call(trace, &ops[i - 1]);
    }
    return turns;
}

static bool take_turns(const Turns *turns, const Op *a, const Op *b) {
    int pair = ids_find(&turns->pairs, pair_of(a, b));
    return pair != NONE &&
           turns->overlaps[pair] <=
               (turns->turns[pair] + TURNS_AN_OVERLAP - TURNS_A_FIRST_OVERLAP) / TURNS_AN_OVERLAP;
}

static bool hands_over(const Trace *trace, const Turns *turns, const Samples *samples, int earlier,
                       int later) {
    const Plan *plan = &trace->plan;
    const Op *from = &plan->ops[earlier];
    const Op *to = &plan->ops[later];
    return !from->unseen && !to->unseen &&
           stream_of(plan, from)->process == stream_of(plan, to)->process &&
           trace->times[earlier].returned <= trace->times[later].called &&
           (samples->of[to->thread].master != NONE || take_turns(turns, from, to));
}

void link_threads(Trace *trace, const Samples *samples) {
    Plan *plan = &trace->plan;
    Turns turns = count_turns(trace);
    int *last_call = list_of_none(plan->thread_count);
    for (int i = 0; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        int own = last_call[op->thread];
        last_call[op->thread] = i;
        if (own != NONE && trace->times[i].called - trace->times[own].returned <= SHORTEST_SLEEP_US)
            continue;
        for (int other = i - 1;
             other > own && other >= i - MOST_LOOKED_BACK && op->woken_by == NONE; other--)
            op->woken_by = hands_over(trace, &turns, samples, other, i) ? other : NONE;
    }
    free(last_call);
    ids_free(&turns.pairs);
    free(turns.overlaps);
    free(turns.turns);
}

// A watchdog asks about events by its own clock for as long as the program runs, and so does a
// thread that only pins memory. Kept in the plan, those calls would seem to hand work over, and no
// replay could end before the last.
void drop_polling_threads(Trace *trace) {
    const Plan *plan = &trace->plan;
    bool *takes_part = NEW(bool, plan->thread_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        takes_part[op->thread] |= !is_idle_call(trace, op) && !actions[op->action].sets_up;
    int *kept = NEW(int, plan->op_count);
    int count = 0;
    for (int i = 0; i < plan->op_count; i++)
        if (takes_part[plan->ops[i].thread] || !is_idle_call(trace, &plan->ops[i]))
            kept[count++] = i;
    trace_keep(trace, kept, count);
    free(kept);
    free(takes_part);
}
