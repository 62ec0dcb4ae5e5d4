#include "cuda/recording.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "cuda/stamps.h"
#include "timeline/infer.h"

static void place_kernel(Recording *recording, const Raw *raw, const Op *op, Span *span) {
    const Plan *plan = recording->plan;
    Stamps stamps = stamps_of(&raw->records[op->slot], plan->workers_a_launch,
                              plan->steps.at[op->step].work.grid, recording->device);
    span->start =
        ns_to_us(clocks_to_host(recording->before, recording->after, stamps.start) - raw->zero);
    // The length stays the device's own reading, free of the alignment's error.
    span->end = span->start + ns_to_us(stamps.end - stamps.start);
    span->block_time = stamps.block_us;
    double change = 100 * (stamps.mhz / recording->solos->steps[op->step].mhz - 1);
    double *largest = &recording->round->clock_change;
    if (isnan(*largest) || fabs(change) > fabs(*largest))
        *largest = change;
}

static int compare_returns(const void *left, const void *right, void *context) {
    const CallTime *calls = context;
    int a = *(const int *)left;
    int b = *(const int *)right;
    return calls[a].end != calls[b].end ? (calls[a].end > calls[b].end ? 1 : -1) : a - b;
}

// Threads race, so the plan does not say in what order their calls reached a shared stream.
static int *order_of_issue(const Plan *plan, const Raw *raw) {
    int *order = NEW(int, plan->op_count);
    for (int i = 0; i < plan->op_count; i++)
        order[i] = i;
    if (plan->thread_count > 1)
        qsort_r(order, (size_t)plan->op_count, sizeof *order, compare_returns, raw->calls);
    return order;
}

static Timeline timeline_of(Recording *recording, const Raw *raw) {
    Plan plan = *recording->plan;
    int *order = order_of_issue(&plan, raw);
    plan.ops = NEW(Op, plan.op_count);
    for (int i = 0; i < plan.op_count; i++)
        plan.ops[i] = recording->plan->ops[order[i]];
    Layout layout = layout_build(&plan, recording->solos);
    Span *spans = layout.timeline.spans;
    for (int i = 0; i < plan.op_count; i++) {
        if (i >= plan.captured_count) {
            spans[layout.call_of[i]].start = ns_to_us(raw->calls[order[i]].start - raw->zero);
            spans[layout.call_of[i]].end = ns_to_us(raw->calls[order[i]].end - raw->zero);
        }
        if (plan.ops[i].action == DO_KERNEL)
            place_kernel(recording, raw, &plan.ops[i], &spans[layout.work_of[i]]);
    }
    plan_free(&plan);
    free(order);
    return layout_finish(&layout);
}

static int middle_sample(const Round *round) {
    double walls[ROUND_MOST_SAMPLES];
    for (int i = 0; i < round->count; i++)
        walls[i] = round->readings[i].wall;
    double middle = median(walls, round->count);
    int index = 0;
    while (index < round->count - 1 && round->readings[index].wall != middle)
        index++;
    return index;
}

Timeline recording_read(Recording *recording) {
    Round *round = recording->round;
    for (int i = 0; i < round->count; i++) {
        Timeline sample = timeline_of(recording, &recording->raws[i]);
        round->readings[i] = timeline_reading(&sample);
        timeline_free(&sample);
    }
    round->clock_error = ns_to_us(MAX(recording->before.error, recording->after.error));
    Timeline middle = timeline_of(recording, &recording->raws[middle_sample(round)]);
    timeline_infer(&middle);
    return middle;
}
