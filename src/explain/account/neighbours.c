// Finds a kernel that takes far longer beside another than it does alone, and names that other.
#include "base/alloc.h"
#include "base/demangle.h"
#include "base/units.h"
#include "explain/account/account.h"
#include "explain/loops/window.h"
#include "plan/limit.h"

// The launches of one kernel in one shape.
typedef struct {
    double alone; // or 0
    int count, slow_count;
    double slow_time;
} Runs;

static bool computes(const Plan *plan, const Op *op) {
    return op->action == DO_KERNEL && !op_communicates(plan, op);
}

static Interval run_of(const Trace *trace, int op) {
    return (Interval){trace->times[op].start, trace->times[op].end};
}

static bool is_slow(const Trace *trace, const Runs *tasks, int op) {
    double alone = tasks[trace->plan.ops[op].task].alone;
    return computes(&trace->plan, &trace->plan.ops[op]) && alone > 0 &&
           interval_length(run_of(trace, op)) > MUCH_SLOWER * alone;
}

// By task. Free the list.
static Runs *runs_of_kernels(const Trace *trace) {
    Runs *tasks = NEW(Runs, trace->plan.task_count);
    double *alone = times_alone_before(trace, INFINITY);
    for (int i = 0; i < trace->plan.task_count; i++)
        tasks[i].alone = fmax(alone[i], trace->alone_before[i]);
    free(alone);
    for (int i = 0; i < trace->plan.op_count; i++) {
        Runs *runs = &tasks[trace->plan.ops[i].task];
        runs->count++;
        runs->slow_count += is_slow(trace, tasks, i);
        runs->slow_time += is_slow(trace, tasks, i) ? interval_length(run_of(trace, i)) : 0;
    }
    return tasks;
}

static double time_lost(const Runs *runs) {
    bool is_usual = runs->slow_count >= FEWEST_REPEATS && 2 * runs->slow_count >= runs->count;
    return is_usual ? runs->slow_time - runs->slow_count * runs->alone : 0;
}

// Its slow runs take this long in all. They must have had SMs to share, and a kernel that was much
// quicker alone than sharing explains had less to do then.
static bool slows_itself(const Runs *runs, double span, int64_t blocks, int sms) {
    double at_once = runs->slow_time / span;
    return at_once * (double)blocks > sms && at_once >= MUCH_SLOWER &&
           span <= GOOD_ENOUGH * runs->alone * runs->slow_count;
}

// The name of the other kernel that is longest beside its slow runs, or else its own, or NONE. The
// other must be there for half the time that they would take alone.
static int neighbour_of(const Trace *trace, const Runs *tasks, int task, int sms) {
    const Plan *plan = &trace->plan;
    Interval *slow = NEW(Interval, tasks[task].slow_count);
    int count = 0;
    int device = NONE;
    for (int i = 0; i < plan->op_count; i++)
        if (plan->ops[i].task == task && is_slow(trace, tasks, i)) {
            slow[count++] = run_of(trace, i);
            device = stream_of(plan, &plan->ops[i])->device;
        }
    count = intervals_merge(slow, count, 0);
    double *beside = NEW(double, plan->names->count);
    int most = plan->tasks[task].name;
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        int name = plan->tasks[op->task].name;
        if (op->action != DO_KERNEL || name == plan->tasks[task].name ||
            stream_of(plan, op)->device != device)
            continue;
        beside[name] += intervals_within(slow, count, run_of(trace, i));
        most = beside[name] > beside[most] ? name : most;
    }
    bool is_there = 2 * beside[most] >= tasks[task].slow_count * tasks[task].alone;
    double span = intervals_within(slow, count, ALL_TIME);
    free(slow);
    free(beside);
    if (is_there)
        return most;
    const Task *own = &plan->tasks[task];
    return slows_itself(&tasks[task], span, own->work.grid, sms) ? own->name : NONE;
}

double find_slowed_kernel(const Baseline *baseline, Error *sentence) {
    const Trace *trace = &baseline->trace;
    Runs *tasks = runs_of_kernels(trace);
    int worst = 0;
    for (int task = 0; task < trace->plan.task_count; task++)
        worst = time_lost(&tasks[task]) > time_lost(&tasks[worst]) ? task : worst;
    Runs runs = tasks[worst];
    bool matters = time_lost(&runs) >= WORTH_NAMING * interval_length(baseline->window);
    int neighbour =
        matters ? neighbour_of(trace, tasks, worst, baseline->machine.profile.device.sms) : NONE;
    free(tasks);
    if (neighbour == NONE)
        return 0;
    char *own = short_name(trace->plan.names->at[trace->plan.tasks[worst].name]);
    char *other = short_name(trace->plan.names->at[neighbour]);
    error_set(sentence, "As recorded, %.80s takes %s beside %.80s, and %s alone.", own,
              about_time(runs.slow_time / runs.slow_count).text,
              neighbour == trace->plan.tasks[worst].name ? "other launches of itself" : other,
              about_time(runs.alone).text);
    free(own);
    free(other);
    return time_lost(&runs);
}
