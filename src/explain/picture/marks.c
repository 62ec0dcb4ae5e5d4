// What the Perfetto file marks above the timeline: the program's ranges, the calls at fault, and
// the critical path.
#include <sys/param.h>

#include "base/alloc.h"
#include "explain/picture/drawing.h"
#include "plan/blocking.h"

enum { MOST_FINDINGS_MARKED = 4 };

static void add_mark(Picture *marks, int finding, int thread, Interval when, const char *name) {
    Bar *mark = &marks->bars[marks->count++];
    *mark = (Bar){
        .finding = finding, .lane = thread % MOST_THREADS, .start = when.from, .end = when.to};
    SET_TEXT(mark->name, "%s", name);
}

static bool overlaps(Interval a, Interval b) {
    return a.to >= b.from && a.from <= b.to;
}

static void mark_finding(const Baseline *baseline, const Trials *trials, int index,
                         Interval stretch, Picture *marks) {
    const Trace *trace = &baseline->trace;
    Edit edit = edit_with(baseline, step_of_finding(trials, index));
    int end = marks->count + MOST_BARS / 3 / MOST_FINDINGS_MARKED;
    for (const int *op = edit.blamed; op < edit.blamed + edit.count && marks->count < end; op++) {
        Interval call = {trace->times[*op].called, trace->times[*op].returned};
        if (overlaps(call, stretch))
            add_mark(marks, index + 1, trace->plan.ops[*op].thread, call,
                     trials->findings[index].title);
    }
    edit_close(&edit);
}

// When it was recorded. Only work, a call and the gap before a call are marked.
static Interval time_of_leg(const Trace *trace, Leg leg) {
    const OpTimes *times = &trace->times[leg.op];
    if (leg.kind == LEG_WORK)
        return (Interval){times->start, times->end};
    if (leg.kind == LEG_GAP)
        return (Interval){times->called - trace->origins[leg.op].gap, times->called};
    if (leg.kind != LEG_CALL)
        return NO_TIME;
    bool blocks = op_blocks(&trace->plan, &trace->plan.ops[leg.op]);
    return (Interval){times->called, blocks ? times->called + leg.time : times->returned};
}

// The path comes from its end. What follows on in one thread or stream is one mark.
static void mark_path(const Baseline *baseline, Interval stretch, Picture *marks) {
    const Trace *trace = &baseline->trace;
    Label *threads = thread_names(trace, &trace->plan);
    Label *streams = stream_names(&trace->plan);
    const Label *last_lane = NULL;
    for (int i = 0; i < baseline->path.count && marks->count < MOST_BARS / 3; i++) {
        Leg leg = baseline->path.at[i];
        Interval when = interval_within(time_of_leg(trace, leg), stretch);
        if (leg.time <= 0 || interval_length(when) == 0)
            continue;
        const Op *op = &trace->plan.ops[leg.op];
        const Label *lane = leg.kind == LEG_WORK ? &streams[op->stream] : &threads[op->thread];
        if (lane != last_lane)
            add_mark(marks, CRITICAL_PATH, 0, when, lane->text);
        last_lane = lane;
        stretch.to = marks->bars[marks->count - 1].start = when.from;
    }
    free(threads);
    free(streams);
}

void find_marks(const Baseline *baseline, const Trials *trials, Interval stretch, Picture *marks) {
    const Trace *trace = &baseline->trace;
    marks->count = 0;
    mark_path(baseline, stretch, marks);
    for (int i = 0; i < MIN(trials->count, MOST_FINDINGS_MARKED); i++)
        mark_finding(baseline, trials, i, stretch, marks);
    for (int i = 0; i < trace->range_count && marks->count < MOST_BARS; i++) {
        const Range *range = &trace->ranges[i];
        if (overlaps(range->when, stretch) && range->thread != NONE)
            add_mark(marks, NONE, range->thread, range->when, trace->plan.names->at[range->name]);
    }
}
