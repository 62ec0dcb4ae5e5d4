#include "cuda/recording.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "cuda/stamps.h"
#include "timeline/infer.h"

static void place_kernel(Recording *recording, const Raw *raw, const Op *op, OpTimes *times) {
    const Plan *plan = recording->plan;
    Stamps stamps = stamps_of(&raw->records[op->slot], plan->workers_a_launch,
                              plan->steps.at[op->step].work.grid, recording->device);
    bool on_host_clock = plan->steps.at[op->step].work.kernel == KERNEL_OWN;
    // Both ends take the same way, so a kernel that ends in the tick in which another starts still
    // ends as that one starts.
    if (!on_host_clock) {
        stamps.start = clocks_to_host(recording->before, recording->after, stamps.start);
        stamps.end = clocks_to_host(recording->before, recording->after, stamps.end);
    }
    times->start = ns_to_us(stamps.start - raw->zero);
    times->end = ns_to_us(stamps.end - raw->zero);
    times->block_time = stamps.block_us;
    double change = 100 * (stamps.mhz / recording->solos->steps[op->step].mhz - 1);
    double *largest = &recording->round->clock_change;
    if (isnan(*largest) || fabs(change) > fabs(*largest))
        *largest = change;
}

static Timeline timeline_of(Recording *recording, const Raw *raw) {
    const Plan *plan = recording->plan;
    OpTimes *times = NEW(OpTimes, plan->op_count);
    for (int i = 0; i < plan->op_count; i++) {
        times[i].called = ns_to_us(raw->calls[i].start - raw->zero);
        times[i].returned = ns_to_us(raw->calls[i].end - raw->zero);
        if (plan->ops[i].action == DO_KERNEL)
            place_kernel(recording, raw, &plan->ops[i], &times[i]);
    }
    Timeline timeline = layout_timeline(plan, recording->solos, times);
    free(times);
    return timeline;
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
    timeline_infer(&middle, recording->device);
    return middle;
}
