// What the Perfetto file marks above the timeline: the program's ranges, the calls at fault, and
// the critical path.
#include <sys/param.h>

#include "base/alloc.h"
#include "explain/picture/drawing.h"
#include "plan/blocking.h"

enum { MOST_FINDINGS_MARKED = 4 };

static Bar *add_mark(Picture *marks, int finding, int thread, Interval when) {
    marks->bars[marks->count] = (Bar){.finding = finding,
                                      .lane = MAX(0, thread) % MOST_THREADS,
                                      .start = when.from,
                                      .end = when.to};
    return &marks->bars[marks->count++];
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
        if (!overlaps(call, stretch))
            continue;
        Bar *mark = add_mark(marks, index + 1, trace->plan.ops[*op].thread, call);
        SET_TEXT(mark->name, "%s", trials->findings[index].title);
    }
    edit_close(&edit);
}

// The path comes from its end. What follows on in one thread or stream is one mark.
typedef struct {
    const Trace *trace;
    Interval stretch; // it ends where the latest mark starts
    Picture *marks;
    int end;  // of its share of them
    int lane; // the latest mark's thread, or its stream after all the threads; or NONE
    Label *threads, *streams;
} PathMarker;

static void mark_leg(PathMarker *marker, int index, LegKind leg, double time) {
    const Trace *trace = marker->trace;
    const Op *op = &trace->plan.ops[index];
    const OpTimes *times = &trace->times[index];
    if (time <= 0 || (leg != LEG_WORK && leg != LEG_GAP && leg != LEG_CALL))
        return;
    double call_end = op_blocks(&trace->plan, op) ? times->called + time : times->returned;
    Interval when = leg == LEG_WORK ? (Interval){times->start, times->end}
                    : leg == LEG_GAP
                        ? (Interval){times->called - trace->origins[index].gap, times->called}
                        : (Interval){times->called, call_end};
    when = interval_within(when, marker->stretch);
    int lane = leg == LEG_WORK ? trace->plan.thread_count + op->stream : op->thread;
    if (!(interval_length(when) > 0) || marker->marks->count == marker->end)
        return;
    if (lane != marker->lane) {
        Bar *mark = add_mark(marker->marks, CRITICAL_PATH, 0, when);
        SET_TEXT(mark->name, "%s",
                 leg == LEG_WORK ? marker->streams[op->stream].text
                                 : marker->threads[op->thread].text);
    }
    marker->lane = lane;
    marker->stretch.to = marker->marks->bars[marker->marks->count - 1].start = when.from;
}

static void mark_path(const Baseline *baseline, Interval stretch, Picture *marks) {
    const Trace *trace = &baseline->trace;
    PathMarker marker = {.trace = trace,
                         .stretch = stretch,
                         .marks = marks,
                         .end = marks->count + MOST_BARS / 3,
                         .lane = NONE,
                         .threads = thread_names(trace, &trace->plan),
                         .streams = stream_names(&trace->plan)};
    const Leg *legs = baseline->path.at;
    for (int i = 0; i < baseline->path.count; i++)
        mark_leg(&marker, legs[i].op, legs[i].kind, legs[i].time);
    free(marker.threads);
    free(marker.streams);
}

void find_marks(const Baseline *baseline, const Trials *trials, Interval stretch, Picture *marks) {
    const Trace *trace = &baseline->trace;
    marks->count = 0;
    mark_path(baseline, stretch, marks);
    for (int i = 0; i < MIN(trials->count, MOST_FINDINGS_MARKED); i++)
        mark_finding(baseline, trials, i, stretch, marks);
    for (int i = 0; i < trace->range_count && marks->count < MOST_BARS; i++) {
        const Range *range = &trace->ranges[i];
        if (!overlaps(range->when, stretch) || range->thread == NONE)
            continue;
        Bar *mark = add_mark(marks, NONE, range->thread, range->when);
        SET_TEXT(mark->name, "%s", trace->plan.names->at[range->name]);
    }
}
