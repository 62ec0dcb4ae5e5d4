#include "explain/loops/steady.h"

#include "base/alloc.h"
#include "plan/blocking.h"

Interval work_within(const Trace *trace, Interval bounds) {
    Interval work = NO_TIME;
    for (int i = 0; i < trace->plan.op_count; i++) {
        const OpTimes *times = &trace->times[i];
        if (action_is_work(trace->plan.ops[i].action) && times->end > bounds.from &&
            times->start <= bounds.to)
            work = interval_around(
                work, (Interval){times->called >= bounds.from ? times->called : times->start,
                                 times->end});
    }
    return interval_within(work, bounds);
}

typedef bool OpTest(const Op *op);

static bool loads(const Op *op) {
    return op->loads;
}

static bool allocates(const Op *op) {
    return op->action == DO_MALLOC;
}

// The calls of one kind that set things up, each with the time before it, in which its code may
// have been compiled or its data read.
typedef struct {
    OpTest *test;
    Interval *at;
    int count;
} SetUp;

static SetUp set_up_of(const Trace *trace, OpTest *test) {
    SetUp set_up = {.test = test, .at = NEW(Interval, 1)};
    double *busy_since = NEW(double, trace->plan.thread_count);
    for (int i = 0; i < trace->plan.op_count; i++) {
        const Op *op = &trace->plan.ops[i];
        double *since = &busy_since[op->thread];
        if (op->woken_by != NONE)
            *since = trace->times[op->woken_by].returned;
        if (test(op))
            PUSH(set_up.at, set_up.count, ((Interval){*since, trace->times[i].returned}));
        // A library asks about the device many times on its way to a load.
        if (test(op) || op_is_queued(op) || action_only_waits(op->action))
            *since = trace->times[i].returned;
    }
    free(busy_since);
    set_up.count = intervals_merge(set_up.at, set_up.count, 0);
    return set_up;
}

static double time_between(SetUp set_up, double from, double to) {
    return intervals_within(set_up.at, set_up.count, (Interval){from, to});
}

static bool pass_has(const Passes *passes, int pass, const Plan *plan, OpTest *test) {
    for (int op = passes->starts[pass]; op < passes->starts[pass + 1]; op++)
        if (test(&plan->ops[op]))
            return true;
    return false;
}

// Drops the turns for which setting up goes on, if it slows them. Now and then a later turn meets a
// new shape, so most of the early ones must have such a call.
static void drop_slowed_turns(Passes *passes, const Plan *plan, SetUp set_up) {
    int early = 0;
    for (int pass = 0, setting_up = 0; pass < passes->count; pass++)
        if (pass_has(passes, pass, plan, set_up.test) && 2 * ++setting_up > pass)
            early = pass + 1;
    int steady = passes->count - early;
    if (early == 0 || steady < LEAST_STEADY * passes->count)
        return;
    const double *bounds = passes->bounds;
    double usual = early * (bounds[passes->count] - bounds[early]) / steady;
    double excess = bounds[early] - bounds[0] - usual;
    bool is_to_blame = time_between(set_up, bounds[0], bounds[early]) >= TO_BLAME * excess;
    if (excess > SLOWER_TURNS * usual && (is_to_blame || (early == 1 && excess > usual)))
        passes_drop_first(passes, early);
}

// A loop that may be where the program spends its life.
typedef struct {
    Passes passes;
    Interval time;
    double begun;       // with its first turn, even if that was dropped
    int turns;          // likewise
    int kernels;        // with different names
    bool only_carries;  // data to or from kernels that run outside it
    bool only_prepares; // for a later loop
} Candidate;

static int count_kernels(const Launches *launches, Stretch stretch) {
    bool *seen = NEW(bool, launches->kind_counts[BY_NAME]);
    int count = 0;
    for (int i = stretch.first; i < stretch.end; i++) {
        const Op *op = &launches->trace->plan.ops[launches->ops[i]];
        bool *is_seen = &seen[launches->kinds[BY_NAME][i]];
        if (!*is_seen && (op->node || op->action == DO_KERNEL))
            count += op->node ? FEW_KERNELS + 1 : 1; // it stands for all its nodes
        *is_seen = true;
    }
    free(seen);
    return count;
}

// As a tuner does. Its candidates may all have one name, but they differ in shape.
static bool keeps_trying_new_kernels(const Passes *passes, const Plan *plan) {
    bool *is_known = NEW(bool, plan->task_count);
    int trying = 0;
    for (int pass = 0; pass < passes->count; pass++) {
        bool has_new = false;
        for (int i = passes->starts[pass]; i < passes->starts[pass + 1]; i++) {
            has_new |= plan->ops[i].action == DO_KERNEL && !is_known[plan->ops[i].task];
            is_known[plan->ops[i].task] = true;
        }
        trying += has_new && pass_has(passes, pass, plan, loads);
    }
    free(is_known);
    return 2 * trying > passes->count;
}

static Candidate *find_candidates(const Trace *trace, SetUp loading, int *count) {
    SetUp allocating = set_up_of(trace, allocates);
    Launches launches = launches_of(trace);
    Loops loops = find_loops(&launches);
    Candidate *candidates = NEW(Candidate, loops.count);
    bool has_kernels = count_kernels(&launches, (Stretch){0, launches.count}) > 0;
    for (int i = 0; i < loops.count; i++) {
        Candidate *loop = &candidates[i];
        loop->passes = passes_of(&launches, &loops.at[i]);
        loop->begun = loop->passes.bounds[0];
        loop->turns = loop->passes.count;
        drop_slowed_turns(&loop->passes, &trace->plan, loading);
        drop_slowed_turns(&loop->passes, &trace->plan, allocating);
        loop->time = time_of_passes(&loop->passes);
        loop->kernels = count_kernels(&launches, stretch_of(&loops.at[i]));
        loop->only_carries = has_kernels && loop->kernels == 0 &&
                             loop->passes.count <= FEW_BUFFERS && !loop->passes.are_steps;
    }
    *count = loops.count;
    loops_free(&loops);
    launches_free(&launches);
    free(allocating.at);
    return candidates;
}

static bool start_at_one_line(const Trace *trace, const Passes *a, const Passes *b) {
    return a->site && b->site && trace->sites[a->site - 1].line == trace->sites[b->site - 1].line &&
           trace->sites[a->site - 1].file == trace->sites[b->site - 1].file;
}

// Whether nearly all of the first's operations have a twin in the second, shape and all.
static bool do_the_same_work(const Plan *plan, const Passes *a, const Passes *b) {
    bool *is_in_b = NEW(bool, plan->task_count);
    for (int op = b->starts[0]; op < b->starts[b->count]; op++)
        is_in_b[plan->ops[op].task] = true;
    int work = 0;
    int twins = 0;
    for (int op = a->starts[0]; op < a->starts[a->count]; op++) {
        work += action_is_work(plan->ops[op].action);
        twins += action_is_work(plan->ops[op].action) && is_in_b[plan->ops[op].task];
    }
    free(is_in_b);
    return twins >= ALIKE * work;
}

// A program often runs its loop twice, to time only the second run. The first is a warm-up if it
// does the same work more slowly, for no more turns.
static bool warms_up(const Trace *trace, const Candidate *loop, const Candidate *end) {
    const Candidate *later = loop + 1;
    while (later < end && !start_at_one_line(trace, &loop->passes, &later->passes))
        later++;
    return later < end && loop->turns <= later->turns &&
           (loop->time.to - loop->begun) / loop->turns >
               (1 + SLOWER_TURNS) * interval_length(later->time) / later->passes.count &&
           do_the_same_work(&trace->plan, &loop->passes, &later->passes);
}

// Besides warming up, that is trying new kernels or uploading the data. Under a framework it is
// also a loop of a few kernels before one of many, which makes a model layer by layer or times a
// kernel.
static bool only_prepares(const Trace *trace, const Candidate *loop, const Candidate *end) {
    for (const Candidate *later = loop + 1; later < end; later++)
        if ((loop->kernels == 0 && later->kernels > 0) ||
            (trace->framework != PLAIN_CUDA && loop->kernels <= FEW_KERNELS &&
             later->kernels > 2 * FEW_KERNELS))
            return true;
    return loop + 1 < end &&
           (keeps_trying_new_kernels(&loop->passes, &trace->plan) || warms_up(trace, loop, end));
}

// Notes the loops that only prepare, and adds those and the dropped turns to `loading`. A plain
// program's uploads are its work.
static void find_preparing(const Trace *trace, Candidate *loops, int count, SetUp *loading) {
    for (Candidate *loop = loops; loop < loops + count; loop++) {
        loop->only_prepares = only_prepares(trace, loop, loops + count);
        bool is_start_up =
            loop->only_prepares && (loop->kernels > 0 || trace->framework != PLAIN_CUDA);
        Interval time = {loop->begun, is_start_up ? loop->time.to : loop->time.from};
        if (interval_length(time) > 0)
            PUSH(loading->at, loading->count, time);
    }
    loading->count = intervals_merge(loading->at, loading->count, 0);
}

static double real_time_of(const Candidate *loop) {
    return loop->only_prepares || loop->only_carries ? 0 : interval_length(loop->time);
}

// Takes over the candidates' passes.
static void keep_real_loops(SteadyLoops *steady, Candidate *loops, int count) {
    double longest = 0;
    for (int i = 0; i < count; i++)
        longest = fmax(longest, real_time_of(&loops[i]));
    for (Candidate *loop = loops; loop < loops + count; loop++) {
        if (real_time_of(loop) <= LEAST_LOOP * longest) {
            passes_free(&loop->passes);
            continue;
        }
        if (real_time_of(loop) == longest)
            steady->longest = steady->loop_count;
        PUSH(steady->loops, steady->loop_count, loop->passes);
    }
}

// The end of the last load before `until` by which loading has had this share of the time.
static double end_of_loading(SetUp loading, double first_work, double until, double least_share) {
    double loaded = first_work;
    for (const Interval *load = loading.at; load < loading.at + loading.count && load->from < until;
         load++) {
        double end = fmin(load->to, until);
        if (time_between(loading, first_work, end) >= least_share * (end - first_work))
            loaded = fmax(loaded, end);
    }
    return loaded;
}

// Gives up the loops if they hold too little of what follows start-up.
static void weigh_loops(SteadyLoops *steady, const Trace *trace, SetUp loading) {
    // A framework builds its model before it has loaded its last kernel. In a plain program that
    // loads next to nothing, what comes before the loop is as much its work as the loop is.
    double begun = end_of_loading(loading, steady->main.from, steady->loops->bounds[0],
                                  trace->framework == PLAIN_CUDA ? REAL_START_UP : 0);
    double in_loops = 0;
    double outside = 0;
    double since = begun;
    for (int i = 0; i <= steady->loop_count; i++) {
        Interval loop = i < steady->loop_count ? time_of_passes(&steady->loops[i])
                                               : (Interval){steady->main.to, steady->main.to};
        in_loops += interval_length(loop);
        outside +=
            interval_length((Interval){since, loop.from}) - time_between(loading, since, loop.from);
        since = loop.to;
    }
    Interval longest = time_of_passes(&steady->loops[steady->longest]);
    if (steady->loops->are_steps ||
        (in_loops >= outside && interval_length(longest) >= LEAST_WINDOW * (in_loops + outside))) {
        steady->main = longest;
        return;
    }
    steady_loops_free(steady);
    *steady =
        (SteadyLoops){.longest = NONE, .main = work_within(trace, (Interval){begun, INFINITY})};
}

// Next to no work, such as a memset, does not end the set-up if a long pause follows it.
static Interval time_of_work(const Trace *trace) {
    const Plan *plan = &trace->plan;
    Interval all = work_within(trace, ALL_TIME);
    double slight = 0;
    for (int i = 0; i < plan->op_count; i++)
        if (action_is_work(plan->ops[i].action))
            slight += SLIGHT_WORK * (trace->times[i].end - trace->times[i].start);
    double ended = all.from;
    double long_pause = LONG_PAUSE * interval_length(all);
    for (int i = 0; i < plan->op_count && slight > 0; i++) {
        const OpTimes *times = &trace->times[i];
        if (!action_is_work(plan->ops[i].action))
            continue;
        if (times->called - ended > long_pause)
            all.from = times->called;
        ended = fmax(ended, times->end);
        slight -= times->end - times->start;
    }
    return all;
}

SteadyLoops steady_loops_of(const Trace *trace) {
    SteadyLoops steady = {.longest = NONE, .main = time_of_work(trace)};
    SetUp loading = set_up_of(trace, loads);
    int count = 0;
    Candidate *candidates = find_candidates(trace, loading, &count);
    find_preparing(trace, candidates, count, &loading);
    keep_real_loops(&steady, candidates, count);
    if (steady.loop_count > 0)
        weigh_loops(&steady, trace, loading);
    free(candidates);
    free(loading.at);
    return steady;
}

void steady_loops_free(SteadyLoops *steady) {
    for (int i = 0; i < steady->loop_count; i++)
        passes_free(&steady->loops[i]);
    free(steady->loops);
}
