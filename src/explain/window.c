#include "explain/window.h"

#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/units.h"

#define EARLY 0.25
#define LATE 0.9
#define COSTLY_LOAD 0.15
#define NANOSECOND_US 1e-3
enum { MOST_RANGES_LISTED = 6 };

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

// The first call whose loading made work wait for a large part of all the time; or the count of
// operations. Such a program is short, and its start is a part of its work.
static int first_costly_load(const Trace *trace) {
    double length = interval_length(close_in(trace, (Interval){-INFINITY, INFINITY}));
    int first = 0;
    while (first < trace->plan.op_count &&
           !(trace->plan.ops[first].drains &&
             fmax(trace->times[first].start, trace->times[first].returned) -
                     trace->times[first].called >
                 COSTLY_LOAD * length))
        first++;
    return first;
}

// Start-up lasts until the last one-off call that comes early in the work. For example, a program
// that allocates, runs 3 passes, loads one more kernel and runs 100 more is steady from that load.
static Interval steady_work(const Trace *trace) {
    bool *recurs = find_recurring(trace);
    Progress progress = no_progress(trace);
    Interval steady = {-INFINITY, INFINITY};
    int costly = first_costly_load(trace);
    for (int i = 0; i < trace->plan.op_count && isinf(steady.to); pass_over(&progress, trace, i++))
        if (i < costly && is_early(&progress) && happens_once(trace, i, recurs))
            steady.from = fmax(steady.from, trace->times[i].returned);
        else if (trace->plan.ops[i].loads && fmin(progress.count, progress.time) >= LATE)
            steady.to = progress.last_end; // a new kernel at the very end only sums up
    free(recurs);
    return close_in(trace, steady);
}

// Its end lies just past everything, so that work of no length there is inside.
static Interval everything(const Trace *trace) {
    Interval all = {INFINITY, -INFINITY};
    for (const OpTimes *times = trace->times; times < trace->times + trace->plan.op_count; times++)
        all = (Interval){fmin(all.from, fmin(times->called, times->start)),
                         fmax(all.to, fmax(times->returned, times->end) + NANOSECOND_US)};
    return all;
}

// From the first such range's start until the last has ended, and so has the work that it issued.
static Interval span_of_ranges(const Trace *trace, const char *name) {
    Interval span = {INFINITY, -INFINITY};
    for (int i = 0; i < trace->range_count; i++) {
        const Range *range = &trace->ranges[i];
        if (range_is_called(trace->plan.names->at[range->name], name))
            span = (Interval){fmin(span.from, range->when.from), fmax(span.to, range->when.to)};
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

static Interval usual_window(const Trace *trace, WindowKind *kind) {
    Interval profiled = trace->profiled;
    *kind = WINDOW_PROFILED;
    if (!isnan(profiled.from) && interval_length(close_in(trace, profiled)) > 0)
        return isinf(profiled.to) ? close_in(trace, profiled) : profiled;
    *kind = WINDOW_STEADY;
    Interval steady = steady_work(trace);
    if (interval_length(steady) <= 0)
        steady = close_in(trace, (Interval){-INFINITY, INFINITY});
    *kind = interval_length(steady) > 0 ? WINDOW_STEADY : WINDOW_WHOLE;
    return interval_length(steady) > 0 ? steady : everything(trace);
}

Interval choose_window(const Trace *trace, WindowChoice *choice) {
    if (choice->kind == WINDOW_WHOLE)
        return everything(trace);
    Interval asked = choice->kind == WINDOW_RANGE
                         ? span_of_ranges(trace, choice->range)
                         : interval_within(everything(trace), choice->times);
    return choice->kind != WINDOW_STEADY && holds_work(trace, asked)
               ? asked
               : usual_window(trace, &choice->kind);
}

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
        if (!launches[call_of(trace, i)] || op_is_in_graph(&plan->ops[i]))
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
    Interval all = {INFINITY, -INFINITY};
    for (const Record *work = recording->work.at; work < recording->work.at + recording->work.count;
         work++) {
        Interval own = {ns_to_us(work->start - recording->zero),
                        ns_to_us(work->end - recording->zero)};
        if (!record_is_timed_work(work))
            continue;
        if (own.to > choice.times.from && own.from < choice.times.to)
            return true;
        all = (Interval){fmin(all.from, own.from), fmax(all.to, own.to)};
    }
    return FAIL(error,
                "the GPU did nothing between those times; its work lies between %.6fs and %.6fs",
                all.from / 1e6, all.to / 1e6);
}

static double within(double time, Interval window) {
    return isnan(time) ? time : fmin(fmax(time, window.from), window.to);
}

static void cut_to(Op *op, OpTimes *times, Interval window) {
    op->returns |= times->returned <= window.from;
    if (action_is_work(op->action) && times->start >= window.to && !op->node) {
        op->action = DO_CALL;
        op->blind = false;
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
        if (fmin(times.called, times.start) > window.to ||
            fmax(times.returned, times.end) < window.from)
            continue;
        cut_to(&trace->plan.ops[i], &times, window);
        trace->times[i] = times;
        kept[count++] = i;
    }
    trace_keep(trace, kept, count);
    free(kept);
}
