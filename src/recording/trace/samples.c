#include "recording/trace/samples.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "recording/trace/builder.h"

static int earliest_first(const void *left, const void *right) {
    const Record *a = left;
    const Record *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

// Each sample of the tracer goes to its thread's next operation.
static void charge_tracer(Builder *builder, const int *threads) {
    Trace *trace = &builder->trace;
    Records records = builder->recording->samples;
    float *owed = NEW(float, trace->plan.thread_count);
    for (int op = 0, next = 0; op < trace->plan.op_count; op++) {
        for (; next < records.count &&
               time_of(builder, records.at[next].start) <= trace->times[op].called;
             next++) {
            if (records.at[next].variety != STATE_TRACING ||
                threads[next] >= trace->plan.thread_count)
                continue;
            trace->tracer_sample = ns_to_us(MAX(0, records.at[next].amount));
            owed[threads[next]] += (float)trace->tracer_sample;
        }
        trace->origins[op].traced = owed[trace->plan.ops[op].thread];
        owed[trace->plan.ops[op].thread] = 0;
    }
    free(owed);
}

// Threads that made no call are numbered after the plan's.
Samples samples_of(Builder *builder) {
    Records records = builder->recording->samples;
    if (records.count > 1)
        qsort(records.at, (size_t)records.count, sizeof *records.at, earliest_first);
    int *threads = NEW(int, records.count);
    for (int i = 0; i < records.count; i++)
        threads[i] = ids_add(&builder->threads, owner_of(&records.at[i]));
    Samples samples = {NEW(ThreadSamples, builder->threads.count), builder->threads.count};
    for (int i = 0; i < samples.thread_count; i++)
        samples.of[i] =
            (ThreadSamples){.process = (int)(builder->threads.keys[i] >> 32), .master = NONE};
    for (int i = 0; i < records.count; i++) {
        const Record *record = &records.at[i];
        if (record->variety < STATE_UNKNOWN || record->variety >= STATE_COUNT)
            continue;
        Sample sample = {.time = time_of(builder, record->start),
                         .stack = site_in(builder, record),
                         .state = (SampledState)record->variety,
                         .gil = record->gil <= GIL_FREE ? (Gil)record->gil : GIL_NOT_SEEN};
        PUSH(samples.of[threads[i]].at, samples.of[threads[i]].count, sample);
    }
    charge_tracer(builder, threads);
    free(threads);
    return samples;
}

void samples_close(Samples *samples) {
    for (int i = 0; i < samples->thread_count; i++)
        free(samples->of[i].at);
    free(samples->of);
}

int first_sample_from(ThreadSamples samples, double time) {
    int first = 0;
    for (int end = samples.count; first < end;) {
        int middle = (first + end) / 2;
        if (samples.at[middle].time < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}
