#include "explain/loops/window.h"

#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/units.h"
#include "plan/blocking.h"

#define NANOSECOND_US 1e-3
enum { MOST_RANGES_LISTED = 6 };

static bool is_work(const Trace *trace, int op) {
    return action_is_work(trace->plan.ops[op].action);
}

Interval everything(const Trace *trace) {
    Interval all = NO_TIME;
    for (const OpTimes *times = trace->times; times < trace->times + trace->plan.op_count; times++)
        all = (Interval){fmin(all.from, fmin(times->called, times->start)),
                         fmax(all.to, fmax(times->returned, times->end) + NANOSECOND_US)};
    return all;
}

Interval span_of_ranges(const Trace *trace, const char *name) {
    Interval span = NO_TIME;
    for (int i = 0; i < trace->range_count; i++) {
        const Range *range = &trace->ranges[i];
        if (range_is_called(trace->plan.names->at[range->name], name))
            span = interval_around(span, range->when);
    }
    double end = span.to;
    for (int i = 0; i < trace->plan.op_count; i++)
        if (is_work(trace, i) && trace->times[i].called >= span.from &&
            trace->times[i].called < span.to)
            end = fmax(end, trace->times[i].end + NANOSECOND_US);
    return (Interval){span.from, end};
}

static bool holds_work(const Trace *trace, Interval window) {
    for (int i = 0; i < trace->plan.op_count; i++)
        if (is_work(trace, i) && trace->times[i].end > window.from &&
            trace->times[i].start < window.to)
            return true;
    return false;
}

static Interval usual_window(const Trace *trace, const SteadyLoops *steady, WindowKind *kind) {
    Interval profiled = trace->profiled;
    *kind = WINDOW_PROFILED;
    if (!isnan(profiled.from) && interval_length(work_within(trace, profiled)) > 0)
        return isinf(profiled.to) ? work_within(trace, profiled) : profiled;
    *kind = interval_length(steady->main) > 0 ? WINDOW_STEADY : WINDOW_WHOLE;
    return *kind == WINDOW_STEADY ? steady->main : everything(trace);
}

Interval choose_window(const Trace *trace, const SteadyLoops *steady, WindowChoice *choice) {
    if (choice->kind == WINDOW_WHOLE) // a named step may start before its first call
        return interval_around(everything(trace), steady->main);
    Interval asked = choice->kind == WINDOW_RANGE
                         ? span_of_ranges(trace, choice->range)
                         : interval_within(everything(trace), choice->times);
    return choice->kind != WINDOW_STEADY && holds_work(trace, asked)
               ? asked
               : usual_window(trace, steady, &choice->kind);
}

// A process, and how many launches it has made so far.
typedef struct {
    Stopwatch watch;
    int count;
} Launcher;

Stopwatch stopwatch_for(const Trace *trace, Interval window) {
    const Plan *plan = &trace->plan;
    bool *launches = NEW(bool, plan->names->count);
    for (int name = 0; name < plan->names->count; name++)
        launches[name] = call_is_a_launch(plan->names->at[name]);
    Launcher *processes = NEW(Launcher, UINT16_MAX + 1);
    const Launcher *most = processes;
    for (int i = 0; i < plan->op_count; i++) {
        if (!launches[plan->tasks[plan->ops[i].task].call] || op_is_in_graph(&plan->ops[i]))
            continue;
        int process = stream_of(plan, &plan->ops[i])->process;
        Stopwatch *watch = &processes[process].watch;
        int number = ++processes[process].count;
        most = number > most->count ? &processes[process] : most;
        if (trace->times[i].returned >= window.from && watch->first == 0)
            *watch = (Stopwatch){number, number, trace->times[i].called < window.from};
        watch->last = trace->times[i].called <= window.to ? number : watch->last;
    }
    Stopwatch watch = most->watch;
    free(launches);
    free(processes);
    return watch;
}

static bool has_range(const Recording *recording, const char *wanted, Error *error) {
    Names stems = {0};
    char list[512] = "";
    bool found = false;
    for (int i = 0; i < recording->ranges.count && !found; i++) {
        const Record *range = &recording->ranges.at[i];
        const char *name = record_is_named(range) ? recording->names.at[range->name] : "";
        found = *name && range_is_called(name, wanted);
        int known = stems.count;
        if (range->variety == RANGE_NAMED && known < MOST_RANGES_LISTED &&
            names_add(&stems, label("%.*s", (int)stem_length(name), name).text) == known)
            APPEND(list, "%s'%.*s'", known ? ", " : "", (int)stem_length(name), name);
    }
    names_free(&stems);
    return found || FAIL(error, "no range is called '%.100s'; %s%s", wanted,
                         *list ? "among the recording's ranges are "
                               : "the program named none with NVTX or record_function",
                         list);
}

bool window_is_possible(const Recording *recording, WindowChoice choice, Error *error) {
    if (choice.kind != WINDOW_TIMES)
        return choice.kind != WINDOW_RANGE || has_range(recording, choice.range, error);
    Interval all = NO_TIME;
    for (const Record *work = recording->work.at; work < recording->work.at + recording->work.count;
         work++) {
        Interval own = {ns_to_us(work->start - recording->zero),
                        ns_to_us(work->end - recording->zero)};
        if (!record_is_timed_work(work))
            continue;
        if (own.to > choice.times.from && own.from < choice.times.to)
            return true;
        all = interval_around(all, own);
    }
    return FAIL(error,
                "the GPU did nothing between those times; its work lies between %.6fs and %.6fs",
                all.from / 1e6, all.to / 1e6);
}

static double within(double time, Interval window) {
    return isnan(time) ? time : fmin(fmax(time, window.from), window.to);
}

// A call whose work starts only after the window still waits for the work before it. As a call of a
// fixed length it would hold the replay's end where it was.
static void cut_to(const Plan *plan, Op *op, OpTimes *times, Interval window) {
    op->never_waits |= times->returned <= window.from;
    if (action_is_work(op->action) && times->start >= window.to && !op->node) {
        bool waits = op_blocks(plan, op);
        op->action = waits ? DO_SYNC : DO_CALL;
        op->target_unknown = false;
        op->never_waits = !waits;
    }
    *times = (OpTimes){within(times->called, window), within(times->returned, window),
                       within(times->start, window), within(times->end, window), NAN};
}

// The host's work after its last call is the gap before one more, which does nothing.
static void close_with_host_work(Trace *trace, Interval window) {
    Plan *plan = &trace->plan;
    if (plan->op_count == 0 || everything(trace).to >= window.to)
        return;
    const Op *last = &plan->ops[plan->op_count - 1];
    while (last > plan->ops && last->unseen) // such a call has no real thread
        last--;
    Op closing = blank_op(DO_NOTHING, last->stream);
    closing.thread = last->thread;
    closing.task = last->task;
    closing.unseen = last->unseen;
    int time_count = plan->op_count;
    int origin_count = plan->op_count;
    PUSH(trace->times, time_count, ((OpTimes){window.to, window.to, NAN, NAN, NAN}));
    PUSH(trace->origins, origin_count, ((Origin){.site = NONE, .stack = NONE, .scope = NONE}));
    PUSH(plan->ops, plan->op_count, closing);
}

static int by_start(const void *left, const void *right, void *times) {
    double a = ((const OpTimes *)times)[*(const int *)left].start;
    double b = ((const OpTimes *)times)[*(const int *)right].start;
    return (a > b) - (a < b);
}

double *times_alone_before(const Trace *trace, double time) {
    const Plan *plan = &trace->plan;
    int *kernels = NULL;
    int count = 0;
    for (int i = 0; i < plan->op_count; i++)
        if (plan->ops[i].action == DO_KERNEL && trace->times[i].start < time)
            PUSH(kernels, count, i);
    if (count > 1)
        qsort_r(kernels, (size_t)count, sizeof *kernels, by_start, trace->times);
    double *alone = NEW(double, plan->task_count);
    double busy_until = -INFINITY;
    for (int i = 0; i < count; i++) {
        const OpTimes *own = &trace->times[kernels[i]];
        double next = i + 1 < count ? trace->times[kernels[i + 1]].start : time;
        double *longest = &alone[plan->ops[kernels[i]].task];
        if (own->start >= busy_until && own->end <= next)
            *longest = fmax(*longest, own->end - own->start);
        busy_until = fmax(busy_until, own->end);
    }
    free(kernels);
    return alone;
}

static int kernel_count(const Plan *plan) {
    int count = 0;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        count += op->action == DO_KERNEL;
    return count;
}

void trace_narrow(Trace *trace, Interval window, Passes *passes) {
    trace->alone_before = times_alone_before(trace, window.from);
    int *kept = NEW(int, trace->plan.op_count);
    int count = 0;
    for (int i = 0, pass = 0; i <= trace->plan.op_count; i++) {
        while (passes->count > 0 && pass <= passes->count && passes->starts[pass] == i)
            passes->starts[pass++] = count;
        if (i == trace->plan.op_count ||
            fmin(trace->times[i].called, trace->times[i].start) > window.to ||
            fmax(trace->times[i].returned, trace->times[i].end) < window.from)
            continue;
        cut_to(&trace->plan, &trace->plan.ops[i], &trace->times[i], window);
        kept[count++] = i;
    }
    int in_run = kernel_count(&trace->plan);
    trace_keep(trace, kept, count);
    trace->share_of_run = in_run > 0 ? (double)kernel_count(&trace->plan) / in_run : 1;
    if (trace->ranks.count == 0)
        close_with_host_work(trace, window);
    free(kept);
}
