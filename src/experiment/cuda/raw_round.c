#include "experiment/cuda/raw_round.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiment/readings/infer.h"

enum { STEPS_TO_READ_THE_CLOCK = 200 };

Stamps stamps_of(const KernelRecord *records, int count, int64_t blocks_each,
                 const Device *device) {
    Stamps stamps = {.start = INT64_MAX};
    double ns = 0;
    double cycles = 0;
    for (const KernelRecord *record = records; record < records + count; record++) {
        stamps.start = MIN(stamps.start, (int64_t)record->first_start);
        stamps.end = MAX(stamps.end, (int64_t)record->last_end);
        ns += (double)record->block_ns;
        cycles += (double)record->block_cycles;
    }
    stamps.block_us = cycles > 0 ? ns / 1e3 / (double)blocks_each / count : NAN;
    bool readable = stamps.block_us >= STEPS_TO_READ_THE_CLOCK * device->timer_step_us;
    stamps.mhz = readable ? cycles / ns * 1e3 : NAN;
    return stamps;
}

static void place_kernel(RawRound *raw_round, const RawSample *raw, const Op *op, OpTimes *times) {
    const Plan *plan = raw_round->plan;
    Stamps stamps = stamps_of(&raw->records[op->slot], plan->workers_a_launch,
                              plan->tasks[op->task].work.grid, raw_round->device);
    bool on_host_clock = op_launches_own_kernel(plan, op);
    // Both ends take the same way, so a kernel that ends in the tick in which another starts still
    // ends as that one starts.
    if (!on_host_clock) {
        stamps.start = clocks_to_host(raw_round->before, raw_round->after, stamps.start);
        stamps.end = clocks_to_host(raw_round->before, raw_round->after, stamps.end);
    }
    times->start = ns_to_us(stamps.start - raw->zero);
    times->end = ns_to_us(stamps.end - raw->zero);
    times->block_time = stamps.block_us;
    double change = 100 * (stamps.mhz / raw_round->alone_times->of[op->task].mhz - 1);
    double *largest = &raw_round->round->clock_change;
    if (isnan(*largest) || fabs(change) > fabs(*largest))
        *largest = change;
}

static Timeline timeline_of(RawRound *raw_round, const RawSample *raw) {
    const Plan *plan = raw_round->plan;
    OpTimes *times = NEW(OpTimes, plan->op_count);
    for (int i = 0; i < plan->op_count; i++) {
        times[i].called = ns_to_us(raw->calls[i].start - raw->zero);
        times[i].returned = ns_to_us(raw->calls[i].end - raw->zero);
        if (plan->ops[i].action == DO_KERNEL)
            place_kernel(raw_round, raw, &plan->ops[i], &times[i]);
        if (plan->ops[i].action == DO_HOST_FUNCTION) {
            times[i].start = ns_to_us(raw->host_functions[i].ran.start - raw->zero);
            times[i].end = ns_to_us(raw->host_functions[i].ran.end - raw->zero);
        }
    }
    Timeline timeline = layout_timeline(plan, raw_round->alone_times, times);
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

Timeline raw_round_read(RawRound *raw_round) {
    Round *round = raw_round->round;
    for (int i = 0; i < round->count; i++) {
        Timeline sample = timeline_of(raw_round, &raw_round->samples[i]);
        if (raw_round->plan->watched != NONE) // its last work may be a copy
            timeline_infer(&sample, raw_round->device);
        round->readings[i] = timeline_reading(&sample, raw_round->plan->watched);
        round->readings[i].probe = raw_round->samples[i].probe;
        timeline_free(&sample);
    }
    round->clock_error = ns_to_us(MAX(raw_round->before.error, raw_round->after.error));
    Timeline middle = timeline_of(raw_round, &raw_round->samples[middle_sample(round)]);
    timeline_infer(&middle, raw_round->device);
    return middle;
}
