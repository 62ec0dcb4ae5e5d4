#include "timeline/layout.h"

#include <math.h>

#include "base/alloc.h"

typedef struct {
    const Plan *plan;
    const AloneTimes *alone_times;
    const OpTimes *times;
    Timeline timeline;
    int *call_of;        // by operation: the span of the call that issues it
    int *last_in_stream; // by stream + 1, which puts the default stream at 0
    int *recorded_by;    // by event
    bool used[KERNEL_OWN + 1];
} Builder;

static Span span_of(const Plan *plan, const Op *op, Place place) {
    Span span = blank_span(place, op->action);
    span.stream = op->stream;
    span.stream_kind = plan_stream_kind(plan, op->stream);
    span.worker = op->worker;
    if (op->action == DO_RESULT)
        span.bytes = plan_result_bytes(plan);
    if (op->step == NONE)
        return span;
    const Work *work = &plan->steps.at[op->step].work;
    span.bytes = work->bytes;
    if (action_is_copy(op->action))
        span.host_memory = (HostMemory)work->host_memory;
    if (op->action == DO_KERNEL)
        span.kernel = (KernelId)work->kernel;
    return span;
}

static int add(Builder *builder, Span span) {
    Timeline *timeline = &builder->timeline;
    timeline->spans[timeline->count] = span;
    return timeline->count++;
}

static int add_call(Builder *builder, const Op *op) {
    Span call = span_of(builder->plan, op, ON_HOST);
    const OpTimes *times = &builder->times[op - builder->plan->ops];
    call.start = times->called;
    call.end = times->returned;
    call.thread = op->thread;
    if (builder->plan->point.start == START_COLD && op->action == DO_KERNEL) {
        call.first_use = !builder->used[call.kernel];
        builder->used[call.kernel] = true;
    }
    return add(builder, call);
}

static void describe_work(const Builder *builder, const Op *op, Span *span) {
    const Plan *plan = builder->plan;
    const Alone *alone = &builder->alone_times->steps[op->step];
    span->alone = alone->time;
    if (op->action != DO_KERNEL)
        return;
    span->grid = (int)plan->steps.at[op->step].work.grid * plan->workers_a_launch;
    span->footprint = alone->footprint;
    span->blocks_per_sm = alone->blocks_per_sm;
    span->block_alone = alone->block_time;
}

static void add_work(Builder *builder, const Op *op, int call) {
    Span span = span_of(builder->plan, op, ON_DEVICE);
    const OpTimes *times = &builder->times[op - builder->plan->ops];
    span.start = times->start;
    span.end = times->end;
    span.block_time = op->action == DO_KERNEL ? times->block_time : NAN;
    span.call = call;
    span.after = builder->last_in_stream[op->stream + 1];
    if (op->action == DO_WAIT)
        span.awaits = builder->recorded_by[op->slot];
    if (action_is_work(op->action))
        describe_work(builder, op, &span);
    int index = add(builder, span);
    builder->last_in_stream[op->stream + 1] = index;
    if (op->action == DO_RECORD)
        builder->recorded_by[op->slot] = index;
}

static int compare_returns(const void *left, const void *right, void *context) {
    const OpTimes *times = context;
    int a = *(const int *)left;
    int b = *(const int *)right;
    return times[a].returned != times[b].returned ? (times[a].returned > times[b].returned ? 1 : -1)
                                                  : a - b;
}

// Threads race, so the plan does not say in what order their calls reached a shared stream.
static int *order_of_issue(const Plan *plan, const OpTimes *times) {
    int *order = NEW(int, plan->op_count);
    for (int i = 0; i < plan->op_count; i++)
        order[i] = i;
    if (plan->thread_count > 1)
        qsort_r(order, (size_t)plan->op_count, sizeof *order, compare_returns, (void *)times);
    return order;
}

static void add_device_side(Builder *builder, int index) {
    const Op *op = &builder->plan->ops[index];
    if (action_is_queued(op->action))
        add_work(builder, op, builder->call_of[index]);
    Span *call = &builder->timeline.spans[builder->call_of[index]];
    bool reads_back = op->action == DO_D2H && span_is_pageable_copy(call);
    if (op->action == DO_SYNC || op->action == DO_FINISH || reads_back)
        call->awaits = builder->last_in_stream[op->stream + 1];
}

Timeline layout_timeline(const Plan *plan, const AloneTimes *alone_times, const OpTimes *times) {
    Builder builder = {
        .plan = plan,
        .alone_times = alone_times,
        .times = times,
        .timeline.spans = NEW(Span, 2 * plan->op_count),
        .call_of = NEW(int, plan->op_count),
        .last_in_stream = NEW(int, plan->join_stream + 2),
        .recorded_by = NEW(int, plan->event_count),
    };
    for (int i = 0; i < plan->join_stream + 2; i++)
        builder.last_in_stream[i] = NONE;
    int *order = order_of_issue(plan, times);
    // A captured operation's call is the graph launch, which is then span 0.
    for (int i = plan->captured_count; i < plan->op_count; i++)
        builder.call_of[order[i]] = add_call(&builder, &plan->ops[order[i]]);
    for (int i = 0; i < plan->op_count; i++)
        add_device_side(&builder, order[i]);
    free(order);
    free(builder.call_of);
    free(builder.last_in_stream);
    free(builder.recorded_by);
    return builder.timeline;
}
