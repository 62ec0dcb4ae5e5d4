#include "explain/passes.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/stats.h"

#define MOST_OF_THE_WORK 0.7
#define NOTABLE 0.01 // of the launches or of their time: less is a log line now and then
#define SPREAD_PER_DEVIATION 1.4826 // makes a median deviation a standard one
enum { FEWEST_PASSES = 3, MOST_TRIED = 64 };

// The work of the process that has the most, in the order of issue.
typedef struct {
    const Trace *trace;
    int process;
    int *ops;
    int count;
    double time;
} Launches;

static double duration_of(const Trace *trace, int op) {
    return trace->times[op].end - trace->times[op].start;
}

static Launches launches_of(const Trace *trace) {
    const Plan *plan = &trace->plan;
    int *counts = NEW(int, UINT16_MAX + 1);
    Launches launches = {trace, .ops = NEW(int, plan->op_count)};
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (action_is_work(op->action) &&
            ++counts[stream_of(plan, op)->process] > counts[launches.process])
            launches.process = stream_of(plan, op)->process;
    free(counts);
    for (int i = 0; i < plan->op_count; i++)
        if (action_is_work(plan->ops[i].action) &&
            stream_of(plan, &plan->ops[i])->process == launches.process) {
            launches.ops[launches.count++] = i;
            launches.time += duration_of(trace, i);
        }
    return launches;
}

// The first launch that was issued at or after this time, or their count.
static int launch_at(const Launches *launches, double time) {
    int first = 0;
    for (int end = launches->count; first < end;) {
        int middle = (first + end) / 2;
        if (launches->trace->times[launches->ops[middle]].called < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

// The ranges that share a stem, and hold some launch. None lies within another.
typedef struct {
    int *starts; // in launches, with one more for the end of the last
    int count;
    int covered; // launches
    bool are_steps;
} Family;

static void join_family(Family *family, int first, int end) {
    if (first == end || (family->count > 0 && first < family->starts[family->count]))
        return;
    int known = family->count + 1;
    if (family->count == 0)
        family->starts = NEW(int, 1);
    family->starts[family->count++] = first;
    PUSH(family->starts, known, end);
    family->covered += end - first;
}

// The outermost loop that holds most of the work.
static bool is_better(const Family *family, const Family *best, int launches) {
    if (family->are_steps || (best && best->are_steps))
        return family->are_steps && family->count > 0;
    return family->count >= FEWEST_PASSES && family->covered >= MOST_OF_THE_WORK * launches &&
           (!best || family->count < best->count);
}

static Passes from_ranges(const Launches *launches) {
    const Trace *trace = launches->trace;
    Ids stems = {0};
    Family *families = NEW(Family, trace->range_count);
    for (int i = 0; i < trace->range_count; i++) {
        const Range *range = &trace->ranges[i];
        const char *name = trace->plan.names->at[range->name];
        Family *family = &families[ids_add(&stems, key_of_bytes(name, stem_length(name)))];
        family->are_steps = range_is_called(name, "ProfilerStep");
        if (range->process == launches->process)
            join_family(family, launch_at(launches, range->when.from),
                        launch_at(launches, range->when.to));
    }
    const Family *best = NULL;
    for (const Family *family = families; family < families + stems.count; family++)
        best = is_better(family, best, launches->count) ? family : best;
    Passes passes = {best ? duplicate(best->starts, best->count + 1, sizeof(int)) : NULL,
                     .count = best ? best->count : 0};
    for (int i = 0; i < stems.count; i++)
        free(families[i].starts);
    free(families);
    ids_free(&stems);
    return passes;
}

// Launches that are alike.
typedef struct {
    int kind, count, first;
    double time;
} Likeness;

static int rarest_first(const void *left, const void *right) {
    const Likeness *a = left;
    const Likeness *b = right;
    return a->count != b->count ? a->count - b->count : a->first - b->first;
}

// Passes that each hold one launch of this kind, if those come at even steps through most of the
// work.
static Passes from_marker(const Launches *launches, const int *kinds, Likeness marker) {
    int *starts = NEW(int, marker.count + 1);
    double *steps = NEW(double, marker.count);
    for (int i = 0, seen = 0; i < launches->count; i++)
        if (kinds[i] == marker.kind)
            starts[seen++] = i;
    for (int i = 1; i < marker.count; i++)
        steps[i - 1] = starts[i] - starts[i - 1];
    double step = median(steps, marker.count - 1);
    int even = 0;
    for (int i = 0; i < marker.count - 1; i++)
        even += fabs(steps[i] - step) <= step / 10;
    free(steps);
    // The window starts with a pass, unless something else comes first.
    int lead = marker.first < step ? marker.first : 0;
    for (int i = 0; i < marker.count; i++)
        starts[i] -= lead;
    int left = launches->count - starts[marker.count - 1];
    starts[marker.count] =
        left < 1.1 * step ? launches->count : starts[marker.count - 1] + (int)step;
    bool fits = even >= MOST_OF_THE_WORK * (marker.count - 1) &&
                marker.count * step >= MOST_OF_THE_WORK * launches->count;
    return (Passes){starts, .count = fits ? marker.count - (left < 0.9 * step) : 0};
}

static bool is_notable(const Launches *launches, const Likeness *first, const Likeness *end) {
    double count = 0;
    double time = 0;
    for (const Likeness *like = first; like < end && like->count <= first->count + 1; like++) {
        count += like->count;
        time += like->time;
    }
    return time >= NOTABLE * launches->time &&
           (count >= NOTABLE * launches->count || time >= 10 * NOTABLE * launches->time);
}

// The rarest kind of launch that comes regularly comes once a pass. Kinds go by task and stream,
// or, for a program whose shapes or streams change, by name alone.
static Passes from_launches(const Launches *launches, bool by_name) {
    const Plan *plan = &launches->trace->plan;
    Ids keys = {0};
    int *kinds = NEW(int, launches->count);
    Likeness *likes = NEW(Likeness, launches->count);
    int count = 0;
    for (int i = 0; i < launches->count; i++) {
        const Op *op = &plan->ops[launches->ops[i]];
        kinds[i] =
            ids_add(&keys, by_name ? key_of_pair(op->action, (uint32_t)plan->tasks[op->task].name)
                                   : key_of_pair((uint32_t)op->task, (uint32_t)op->stream));
        if (kinds[i] == count)
            likes[count++] = (Likeness){kinds[i], .first = i};
        likes[kinds[i]].count++;
        likes[kinds[i]].time += duration_of(launches->trace, launches->ops[i]);
    }
    if (count > 1)
        qsort(likes, (size_t)count, sizeof *likes, rarest_first);
    Passes passes = {0};
    for (int i = 0, tried = 0; i < count && passes.count == 0 && tried < MOST_TRIED; i++) {
        bool is_new = i < 2 || likes[i].count != likes[i - 2].count; // two of each count are tried
        if (likes[i].count < FEWEST_PASSES || !is_new ||
            !is_notable(launches, &likes[i], likes + count))
            continue;
        free(passes.starts);
        passes = from_marker(launches, kinds, likes[i]);
        tried++;
    }
    ids_free(&keys);
    free(kinds);
    free(likes);
    return passes;
}

double *pass_boundaries(const Passes *passes, const Plan *plan, const OpTimes *times, double zero) {
    double *boundaries = NEW(double, passes->count + 1);
    double end = zero;
    for (int pass = 0, op = 0; passes->count > 0 && pass <= passes->count; pass++) {
        for (; op < passes->starts[pass]; op++)
            end = action_is_work(plan->ops[op].action) ? fmax(end, times[op].end) : end;
        boundaries[pass] = end;
    }
    return boundaries;
}

static void time_passes(Passes *passes, const Trace *trace, Interval window) {
    double *times = pass_boundaries(passes, &trace->plan, trace->times, window.from);
    passes->mean = passes->count > 0 ? (times[passes->count] - times[0]) / passes->count : NAN;
    for (int i = 0; i < passes->count; i++)
        times[i] = times[i + 1] - times[i];
    passes->usual = median(times, passes->count);
    for (int i = 0; i < passes->count; i++)
        times[i] = fabs(times[i] - passes->usual);
    passes->spread = passes->count > 1 ? SPREAD_PER_DEVIATION * median(times, passes->count) : NAN;
    free(times);
}

Passes find_passes(const Trace *trace, Interval window) {
    Launches launches = launches_of(trace);
    Passes passes = from_ranges(&launches);
    bool are_named = passes.count > 0;
    for (int by_name = false; by_name <= true && passes.count == 0; by_name++) {
        free(passes.starts);
        passes = from_launches(&launches, by_name);
    }
    // A pass starts just after the last launch of the one before.
    for (int i = 0; passes.count > 0 && i <= passes.count; i++)
        passes.starts[i] = passes.starts[i] > 0 ? launches.ops[passes.starts[i] - 1] + 1 : 0;
    free(launches.ops);
    time_passes(&passes, trace, window);
    // A few launches that look alike need not be a loop.
    if (are_named || passes.usual * passes.count >= interval_length(window) / 3)
        return passes;
    return (Passes){passes.starts, 0, NAN, NAN, NAN};
}
