#include "explain/activity.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "explain/lengths/work_edges.h"
#include "plan/blocking.h"

// Throughout `part`, so many kernels ran.
static void add_part(Activity *activity, Interval window, Interval part, int kernels, bool busy) {
    if (interval_length(part) <= 0)
        return;
    int level = MIN(kernels, MOST_LEVELS - 1);
    activity->levels[level].time += interval_length(part);
    activity->level_count = MAX(activity->level_count, level + 1);

    double width = interval_length(window) / SLICES;
    for (int i = (int)((part.from - window.from) / width);
         i < SLICES && activity->slices[i].start < part.to; i++) {
        Slice *slice = &activity->slices[i];
        double share =
            interval_length(interval_within(part, (Interval){slice->start, slice->start + width})) /
            width;
        slice->busy += 100 * busy * share;
        slice->kernels += kernels * share;
    }
}

// When some thread was in a call that waits, allocates or is otherwise slow. Free the list.
static Interval *host_waits(const Trace *trace, int *count) {
    Interval *waits = NULL;
    for (int i = 0; i < trace->plan.op_count; i++) {
        Interval call = {trace->times[i].called, trace->times[i].returned};
        if (op_blocks(&trace->plan, &trace->plan.ops[i]) || interval_length(call) > SLOW_CALL_US)
            PUSH(waits, *count, call);
    }
    *count = intervals_merge(waits, *count, 0);
    return waits;
}

typedef struct {
    int computing, communicating, copying;
    Interval *waits;
    int wait_count;
} Running;

static void charge(double *figures, const Running *running, Interval part) {
    double time = interval_length(part);
    int figure = running->computing       ? TRACE_COMPUTE
                 : running->communicating ? TRACE_EXPOSED_COMMUNICATION
                 : running->copying       ? TRACE_EXPOSED_COPIES
                                          : TRACE_IDLE;
    double waiting =
        figure == TRACE_IDLE ? intervals_within(running->waits, running->wait_count, part) : 0;
    figures[figure] += time - waiting;
    figures[TRACE_EXPOSED_WAITS] += waiting;
    figures[TRACE_BUSY] += figure == TRACE_IDLE ? 0 : time;
    figures[TRACE_COMMUNICATION] += running->communicating ? time : 0;
}

static int count_kernels(const Trace *trace, int device, Interval window) {
    int count = 0;
    for (int i = 0; i < trace->plan.op_count; i++)
        count += trace->plan.ops[i].action == DO_KERNEL && trace->times[i].start < window.to &&
                 stream_of(&trace->plan, &trace->plan.ops[i])->device == device;
    return count;
}

Activity activity_of(const Trace *trace, int device, Interval window,
                     double figures[TRACE_FIGURES]) {
    Activity activity = {.level_count = 1, .slice_count = SLICES};
    for (int i = 0; i < SLICES; i++)
        activity.slices[i].start = window.from + i * interval_length(window) / SLICES;
    for (int i = 0; i < MOST_LEVELS; i++)
        activity.levels[i].kernels = i;
    int count = 0;
    WorkEdge *edges = work_edges(trace, device, &count);
    Running running = {0};
    running.waits = host_waits(trace, &running.wait_count);
    for (int i = 0; i <= count; i++) {
        Interval part = {i > 0 ? edges[i - 1].time : window.from,
                         i < count ? edges[i].time : window.to};
        int kernels = running.computing + running.communicating;
        add_part(&activity, window, part, kernels, kernels + running.copying > 0);
        charge(figures, &running, part);
        if (i == count)
            break;
        const Op *op = &trace->plan.ops[edges[i].op];
        *(op->action != DO_KERNEL             ? &running.copying
          : op_communicates(&trace->plan, op) ? &running.communicating
                                              : &running.computing) += edges[i].starts ? 1 : -1;
    }
    figures[TRACE_KERNELS] = count_kernels(trace, device, window);
    double communication = figures[TRACE_COMMUNICATION];
    figures[TRACE_COMMUNICATION_OVERLAP] =
        communication > 0 ? 100 * fmax(0, 1 - figures[TRACE_EXPOSED_COMMUNICATION] / communication)
                          : NAN;
    free(edges);
    free(running.waits);
    return activity;
}
