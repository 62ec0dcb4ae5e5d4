#include "explain/activity.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "explain/lengths/derive.h"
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

// What is going on, between two edges.
typedef struct {
    int computing, communicating, copying;
    int shaped;   // the computing kernels whose shape is known
    double reach; // the sum of their shares of the SMs
} Running;

static void take_edge(Running *running, const Plan *plan, const Device *device, WorkEdge edge) {
    const Op *op = &plan->ops[edge.op];
    int change = edge.starts ? 1 : -1;
    if (op->action != DO_KERNEL) {
        running->copying += change;
    } else if (op_communicates(plan, op)) {
        running->communicating += change;
    } else {
        running->computing += change;
        double reach = sms_reached(device, work_of(plan, op)->grid);
        running->shaped += isnan(reach) ? 0 : change;
        running->reach += isnan(reach) ? 0 : change * reach;
    }
}

static void charge_busy_time(GpuSummary *gpu, Running running, double time) {
    gpu->busy += time;
    gpu->communication += running.communicating ? time : 0;
    if (running.computing)
        gpu->compute += time;
    else if (running.communicating)
        gpu->exposed_communication += time;
    else
        gpu->exposed_copies += time;
}

static int count_kernels(const Trace *trace, int device, Interval window) {
    int count = 0;
    for (int i = 0; i < trace->plan.op_count; i++)
        count += trace->plan.ops[i].action == DO_KERNEL && trace->times[i].start < window.to &&
                 stream_of(&trace->plan, &trace->plan.ops[i])->device == device;
    return count;
}

Activity activity_of(const Trace *trace, const Device *device, Interval window, GpuSummary *gpu) {
    Activity activity = {.level_count = 1, .slice_count = SLICES};
    for (int i = 0; i < SLICES; i++)
        activity.slices[i].start = window.from + i * interval_length(window) / SLICES;
    for (int i = 0; i < MOST_LEVELS; i++)
        activity.levels[i].kernels = i;
    int count = 0;
    WorkEdge *edges = work_edges(trace, gpu->gpu, &count);
    int wait_count = 0;
    Interval *waits = host_waits(trace, &wait_count);
    Running running = {0};
    double shaped_time = 0;
    double reached_time = 0;
    for (int i = 0; i <= count; i++) {
        Interval part = {i > 0 ? edges[i - 1].time : window.from,
                         i < count ? edges[i].time : window.to};
        double time = interval_length(part);
        int kernels = running.computing + running.communicating;
        bool is_busy = kernels + running.copying > 0;
        add_part(&activity, window, part, kernels, is_busy);
        if (is_busy) {
            charge_busy_time(gpu, running, time);
        } else {
            double waiting = intervals_within(waits, wait_count, part);
            gpu->exposed_waits += waiting;
            gpu->idle += time - waiting;
        }
        if (running.shaped > 0) {
            shaped_time += time;
            reached_time += time * fmin(1, running.reach);
        }
        if (i < count)
            take_edge(&running, &trace->plan, device, edges[i]);
    }
    gpu->kernels = count_kernels(trace, gpu->gpu, window);
    gpu->peak = activity.level_count - 1;
    gpu->sms_used = shaped_time > 0 ? 100 * reached_time / shaped_time : NAN;
    gpu->communication_overlap =
        gpu->communication > 0 ? 100 * fmax(0, 1 - gpu->exposed_communication / gpu->communication)
                               : NAN;
    free(edges);
    free(waits);
    return activity;
}
