#include "explain/window.h"

#include "base/alloc.h"

#define EARLY 0.25
#define LATE 0.9

// The share of the device's work that has been issued, by count and by time, as the calls go by.
typedef struct {
    double count, time;
    double total_count, total_time;
    double last_end; // of that work
} Progress;

static bool is_work(const Trace *trace, int op) {
    return action_is_work(trace->plan.ops[op].action);
}

static void pass_over(Progress *progress, const Trace *trace, int op) {
    if (!is_work(trace, op))
        return;
    progress->count += 1 / progress->total_count;
    progress->time += (trace->times[op].end - trace->times[op].start) / progress->total_time;
    progress->last_end = fmax(progress->last_end, trace->times[op].end);
}

static Progress no_progress(const Trace *trace) {
    Progress whole = {.total_count = 1, .total_time = 1};
    for (int i = 0; i < trace->plan.op_count; i++)
        pass_over(&whole, trace, i);
    return (Progress){.total_count = whole.count, .total_time = fmax(whole.time, 1e-3)};
}

// Many tiny kernels can fill a model's weights in next to no time, so time counts too.
static bool is_early(const Progress *progress) {
    return progress->count <= EARLY || (progress->time <= 1 - LATE && progress->count <= 1 - EARLY);
}

static int call_of(const Trace *trace, int op) {
    return trace->plan.tasks[trace->plan.ops[op].task].call;
}

// By name: the calls that go on in the thick of the work, and so are part of it.
static bool *find_recurring(const Trace *trace) {
    bool *recurs = NEW(bool, trace->plan.names->count);
    Progress progress = no_progress(trace);
    for (int i = 0; i < trace->plan.op_count; pass_over(&progress, trace, i++))
        recurs[call_of(trace, i)] |= !is_early(&progress) && progress.count < 1 - EARLY;
    return recurs;
}

static bool happens_once(const Trace *trace, int index, const bool *recurs) {
    const Op *op = &trace->plan.ops[index];
    bool is_slow = trace->times[index].returned - trace->times[index].called > SLOW_CALL_US;
    return op->loads || (!recurs[call_of(trace, index)] &&
                         (actions[op->action].sets_up || (op->action == DO_CALL && is_slow)));
}

// Draws a window in to the work that it holds. Copies after the last kernel only fetch results,
// unless they take longer than all the rest.
static Interval close_in(const Trace *trace, Interval window) {
    Interval work = {INFINITY, -INFINITY};
    double last_kernel = -INFINITY;
    for (int i = 0; i < trace->plan.op_count; i++) {
        const OpTimes *times = &trace->times[i];
        if (!is_work(trace, i) || times->end <= window.from || times->start > window.to)
            continue;
        work.from = fmin(work.from, times->called >= window.from ? times->called : times->start);
        work.to = fmax(work.to, times->end);
        if (trace->plan.ops[i].action == DO_KERNEL)
            last_kernel = fmax(last_kernel, times->end);
    }
    double fetching = 0;
    for (int i = 0; i < trace->plan.op_count; i++) {
        const OpTimes *times = &trace->times[i];
        if (is_work(trace, i) && times->start >= last_kernel && times->start <= window.to)
            fetching += times->end - times->start;
    }
    work.to = fetching > last_kernel - work.from ? work.to : last_kernel;
    return interval_within(work, window);
}

// Start-up lasts until the last one-off call that comes early in the work. For example, a program
// that allocates, runs 3 passes, loads one more kernel and runs 100 more is steady from that load.
static Interval steady_work(const Trace *trace) {
    bool *recurs = find_recurring(trace);
    Progress progress = no_progress(trace);
    Interval steady = {-INFINITY, INFINITY};
    for (int i = 0; i < trace->plan.op_count && isinf(steady.to); pass_over(&progress, trace, i++))
        if (is_early(&progress) && happens_once(trace, i, recurs))
            steady.from = fmax(steady.from, trace->times[i].returned);
        else if (trace->plan.ops[i].loads && fmin(progress.count, progress.time) >= LATE)
            steady.to = progress.last_end; // a new kernel at the very end only sums up
    free(recurs);
    return close_in(trace, steady);
}

Interval choose_window(const Trace *trace) {
    Interval profiled = trace->profiled;
    if (!isnan(profiled.from) && interval_length(close_in(trace, profiled)) > 0)
        return isinf(profiled.to) ? close_in(trace, profiled) : profiled;
    Interval steady = steady_work(trace);
    return interval_length(steady) > 0 ? steady : close_in(trace, (Interval){-INFINITY, INFINITY});
}

static double within(double time, Interval window) {
    return isnan(time) ? time : fmin(fmax(time, window.from), window.to);
}

static void cut_to(Op *op, OpTimes *times, Interval window) {
    op->returns |= times->returned <= window.from;
    if (action_is_work(op->action) && times->start >= window.to && !op->node) {
        op->action = DO_CALL;
        op->returns = true;
    }
    *times = (OpTimes){within(times->called, window), within(times->returned, window),
                       within(times->start, window), within(times->end, window), NAN};
}

void trace_narrow(Trace *trace, Interval window) {
    int *kept = NEW(int, trace->plan.op_count);
    int count = 0;
    for (int i = 0; i < trace->plan.op_count; i++) {
        OpTimes times = trace->times[i];
        if (times.called > window.to || fmax(times.returned, times.end) < window.from)
            continue;
        cut_to(&trace->plan.ops[i], &times, window);
        trace->times[count] = times;
        kept[count++] = i;
    }
    plan_rearrange(&trace->plan, kept, count);
    free(kept);
}
