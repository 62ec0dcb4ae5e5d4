#include "explain/course.h"

#include "base/alloc.h"
#include "explain/loops.h"
#include "plan/blocking.h"

#define SLOWED 0.1         // what early turns take more than the later ones
#define TO_BLAME 0.25      // the part of that which setting up must account for
#define LEAST_STEADY 0.25  // of a loop's turns: what goes on for longer is part of the loop
#define WORTH_LISTING 0.05 // of the longest loop
#define REAL_START_UP 0.1  // loading's share of the time before the first loop
enum { FEW_KERNELS = 8 };  // a tuner's candidate, and what flushes caches and checks its results

Interval work_within(const Trace *trace, Interval bounds) {
    Interval work = {INFINITY, -INFINITY};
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

static bool launches_a_new_kernel(const Op *op) {
    return op->loads && op->action == DO_KERNEL;
}

// The calls of one kind that set things up, each with the time before it, in which its code may
// have been compiled or its data read.
typedef struct {
    OpTest *test;
    Interval *at;
    int count;
} SetUp;

static SetUp set_up_of(const Trace *trace, OpTest *test) {
    SetUp set_up = {.test = test};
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
    if (excess > SLOWED * usual &&
        time_between(set_up, bounds[0], bounds[early]) >= TO_BLAME * excess)
        passes_drop_first(passes, early);
}

typedef struct {
    Passes passes;
    Interval time;
    int kernels;            // with different names
    bool tries_new_kernels; // in most of its turns
    bool is_tuning;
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

static bool keeps_trying_new_kernels(const Passes *passes, const Plan *plan) {
    int trying = 0;
    for (int pass = 0; pass < passes->count; pass++)
        trying += pass_has(passes, pass, plan, launches_a_new_kernel);
    return 2 * trying > passes->count;
}

static Candidate *find_candidates(const Trace *trace, SetUp loading, int *count) {
    SetUp allocating = set_up_of(trace, allocates);
    Launches launches = launches_of(trace);
    Loops loops = find_loops(&launches);
    Candidate *candidates = NEW(Candidate, loops.count);
    for (*count = 0; *count < loops.count; ++*count) {
        Passes passes = passes_of(&launches, &loops.at[*count]);
        drop_slowed_turns(&passes, &trace->plan, loading);
        drop_slowed_turns(&passes, &trace->plan, allocating);
        candidates[*count] =
            (Candidate){.passes = passes,
                        .time = time_of_passes(&passes),
                        .tries_new_kernels = keeps_trying_new_kernels(&passes, &trace->plan),
                        .kernels = count_kernels(&launches, stretch_of(&loops.at[*count]))};
    }
    loops_free(&loops);
    launches_free(&launches);
    free(allocating.at);
    return candidates;
}

// A tuner compiles one candidate after another, and times each for less long than that took.
static void find_tuning(Candidate *loops, int count, SetUp loading) {
    int tuning = 0;
    for (int i = 0; i < count - 1; i++) {
        double since = i > 0 ? loops[i - 1].time.to : -INFINITY;
        loops[i].is_tuning =
            loops[i].kernels <= FEW_KERNELS &&
            time_between(loading, since, loops[i + 1].time.from) > interval_length(loops[i].time);
        tuning += loops[i].is_tuning;
    }
    for (int i = 0; i < count; i++)
        loops[i].is_tuning &= tuning >= FEWEST_TURNS;
}

// Besides tuning, that is uploading the data, and under a framework making a model layer by layer.
static bool only_prepares(const Candidate *loop, const Candidate *end, Framework framework) {
    for (const Candidate *later = loop + 1; later < end; later++)
        if (loop->tries_new_kernels || (loop->kernels == 0 && later->kernels > 0) ||
            (framework != PLAIN_CUDA && loop->kernels <= FEW_KERNELS &&
             later->kernels > 2 * FEW_KERNELS))
            return true;
    return loop->is_tuning;
}

// Takes over the candidates' passes.
static void keep_real_loops(Course *course, Candidate *candidates, int count, Framework framework) {
    const Candidate *end = candidates + count;
    double longest = 0;
    for (const Candidate *loop = candidates; loop < end; loop++)
        if (!only_prepares(loop, end, framework))
            longest = fmax(longest, interval_length(loop->time));
    for (Candidate *loop = candidates; loop < end; loop++) {
        double length = interval_length(loop->time);
        if (length <= WORTH_LISTING * longest || only_prepares(loop, end, framework)) {
            passes_free(&loop->passes);
            continue;
        }
        if (length == longest)
            course->longest = course->loop_count;
        PUSH(course->loops, course->loop_count, loop->passes);
    }
}

// A framework builds its model before it has loaded its last kernel. In a plain program that loads
// next to nothing, what comes before the loop is as much its work as the loop is.
static double end_of_start_up(const Trace *trace, SetUp loading, double first_work, double loop) {
    double loaded = first_work;
    for (const Interval *load = loading.at; load < loading.at + loading.count && load->from < loop;
         load++)
        loaded = fmax(loaded, fmin(load->to, loop));
    bool is_real = trace->framework != PLAIN_CUDA || time_between(loading, first_work, loaded) >=
                                                         REAL_START_UP * (loaded - first_work);
    return is_real ? loaded : first_work;
}

// Gives up the loops if they hold less than half of what follows start-up.
static void weigh_loops(Course *course, const Trace *trace, SetUp loading, double begun) {
    double in_loops = 0;
    double outside = 0;
    double since = begun;
    for (int i = 0; i <= course->loop_count; i++) {
        Interval loop = i < course->loop_count ? time_of_passes(&course->loops[i])
                                               : (Interval){course->main.to, course->main.to};
        in_loops += interval_length(loop);
        outside +=
            interval_length((Interval){since, loop.from}) - time_between(loading, since, loop.from);
        since = loop.to;
    }
    if (in_loops >= outside || course->loops->are_steps) {
        course->main = time_of_passes(&course->loops[course->longest]);
        return;
    }
    course_free(course);
    *course = (Course){.longest = NONE, .main = work_within(trace, (Interval){begun, INFINITY})};
}

Course course_of(const Trace *trace) {
    Course course = {.longest = NONE, .main = work_within(trace, (Interval){-INFINITY, INFINITY})};
    SetUp loading = set_up_of(trace, loads);
    int count = 0;
    Candidate *candidates = find_candidates(trace, loading, &count);
    find_tuning(candidates, count, loading);
    keep_real_loops(&course, candidates, count, trace->framework);
    if (course.loop_count > 0) {
        double first_loop = course.loops->bounds[0];
        double begun = end_of_start_up(trace, loading, course.main.from, first_loop);
        for (int i = 0; i < count; i++)
            if (candidates[i].is_tuning && candidates[i].time.to <= first_loop)
                begun = fmax(begun, candidates[i].time.to);
        weigh_loops(&course, trace, loading, begun);
    }
    free(candidates);
    free(loading.at);
    return course;
}

void course_free(Course *course) {
    for (int i = 0; i < course->loop_count; i++)
        passes_free(&course->loops[i]);
    free(course->loops);
}
