#include "experiment/verdict/index.h"

#include <math.h>

#include "base/alloc.h"
#include "experiment/readings/barriers.h"

// A kernel that ends is replaced a few microseconds later, so "at the limit" allows a little less.
#define NEARLY_ALL 0.95

// The part of the whole device that a kernel's blocks take.
static double device_share(const Device *device, const Span *kernel) {
    double room = (double)kernel->blocks_per_sm * span_sms(kernel, device);
    return room > 0 ? fmin(1, kernel->grid / room) : 0;
}

static Moment carried_to(Moment moment, double time) {
    double elapsed = time - moment.time;
    moment.capped_so_far += moment.capped ? elapsed : 0;
    moment.full_so_far += moment.full ? elapsed : 0;
    moment.busy_so_far += moment.busy ? elapsed : 0;
    moment.time = time;
    return moment;
}

static void index_moments(TimelineIndex *indexed) {
    KernelEdge *edges = kernel_edges(indexed->timeline, &indexed->moment_count);
    indexed->moments = NEW(Moment, indexed->moment_count);
    Moment moment = {0};
    int running = 0;
    double taken = 0;
    for (int i = 0; i < indexed->moment_count; i++) {
        const Span *kernel = &indexed->timeline->spans[edges[i].span];
        running += edges[i].change;
        taken += edges[i].change * device_share(indexed->device, kernel);
        moment = carried_to(moment, edges[i].time);
        moment.starts_so_far += edges[i].change > 0;
        moment.capped = running >= NEARLY_ALL * indexed->device->resident_kernels;
        moment.full = taken >= NEARLY_ALL;
        moment.busy = running > 0;
        indexed->moments[i] = moment;
    }
    free(edges);
}

static int compare_ends(const void *left, const void *right, void *context) {
    const Span *spans = context;
    int a = *(const int *)left;
    int b = *(const int *)right;
    return spans[a].end != spans[b].end ? (spans[a].end > spans[b].end ? 1 : -1) : a - b;
}

static void index_work(TimelineIndex *indexed) {
    const Timeline *timeline = indexed->timeline;
    for (int i = 0; i < timeline->count; i++)
        if (span_is_work(&timeline->spans[i]))
            indexed->by_end[indexed->work_count++] = i;
    qsort_r(indexed->by_end, (size_t)indexed->work_count, sizeof(int), compare_ends,
            timeline->spans);
}

static void index_links(TimelineIndex *indexed) {
    const Timeline *timeline = indexed->timeline;
    int last_call[MOST_THREADS];
    for (int thread = 0; thread < MOST_THREADS; thread++)
        last_call[thread] = NONE;
    Barriers barriers = barriers_of(timeline);
    for (int i = 0; i < timeline->count; i++) {
        const Span *span = &timeline->spans[i];
        if (span->place == ON_HOST) {
            indexed->previous_call[i] = last_call[span->thread];
            last_call[span->thread] = i;
            continue;
        }
        indexed->barrier[i] = barrier_holder(&barriers, timeline, i);
        if (span->after != NONE && (span_is_work(span) || span->action == DO_EVENT))
            indexed->follower[span->after] = i;
    }
    barriers_free(&barriers);
}

static bool every_launch_blocks(const Timeline *timeline) {
    int launches = 0;
    for (const Span *span = timeline->spans; span < timeline->spans + timeline->count; span++) {
        if (!span_is_kernel(span) || timeline->spans[span->call].action != DO_KERNEL)
            continue;
        if (timeline->spans[span->call].end < span->end)
            return false;
        launches++;
    }
    return launches > 0;
}

TimelineIndex index_build(const Timeline *timeline, const Device *device) {
    TimelineIndex indexed = {
        .timeline = timeline,
        .device = device,
        .by_end = NEW(int, timeline->count),
        .previous_call = list_of_none(timeline->count),
        .barrier = list_of_none(timeline->count),
        .follower = list_of_none(timeline->count),
        .launches_block = every_launch_blocks(timeline),
    };
    index_moments(&indexed);
    index_work(&indexed);
    index_links(&indexed);
    return indexed;
}

void index_free(TimelineIndex *indexed) {
    free(indexed->moments);
    free(indexed->by_end);
    free(indexed->previous_call);
    free(indexed->barrier);
    free(indexed->follower);
}

static Moment moment_at(const TimelineIndex *indexed, double time) {
    int low = 0;
    for (int high = indexed->moment_count; low < high;) {
        int middle = (low + high) / 2;
        if (indexed->moments[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? carried_to(indexed->moments[low - 1], time) : (Moment){0};
}

Load load_between(const TimelineIndex *indexed, double from, double to) {
    Moment first = moment_at(indexed, from);
    Moment last = moment_at(indexed, to);
    return (Load){
        .capped = last.capped_so_far - first.capped_so_far,
        .full = last.full_so_far - first.full_so_far,
        .busy = last.busy_so_far - first.busy_so_far,
        .kernel_starts = last.starts_so_far - first.starts_so_far,
    };
}

int last_ended_by(const TimelineIndex *indexed, double time) {
    int low = 0;
    for (int high = indexed->work_count; low < high;) {
        int middle = (low + high) / 2;
        if (indexed->timeline->spans[indexed->by_end[middle]].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}