#include "timeline/layout.h"

#include "base/alloc.h"

typedef struct {
    const Plan *plan;
    const Solos *solos;
    Layout layout;
    int *last_in_stream; // by stream + 1, which puts the default stream at 0
    int *recorded_by;    // by event
    bool used[KERNEL_COUNT];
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
    Timeline *timeline = &builder->layout.timeline;
    timeline->spans[timeline->count] = span;
    return timeline->count++;
}

static int add_call(Builder *builder, const Op *op) {
    Span call = span_of(builder->plan, op, ON_HOST);
    call.thread = op->thread;
    if (builder->plan->point.start == START_COLD && op->action == DO_KERNEL) {
        call.first_use = !builder->used[call.kernel];
        builder->used[call.kernel] = true;
    }
    return add(builder, call);
}

static void describe_work(const Builder *builder, const Op *op, Span *span) {
    const Plan *plan = builder->plan;
    const Solo *solo = &builder->solos->steps[op->step];
    span->alone = solo->alone;
    if (op->action != DO_KERNEL)
        return;
    span->grid = (int)plan->steps.at[op->step].work.grid * plan->workers_a_launch;
    span->footprint = solo->footprint;
    span->blocks_per_sm = solo->blocks_per_sm;
    span->block_alone = solo->block_alone;
}

static int add_work(Builder *builder, const Op *op, int call) {
    Span span = span_of(builder->plan, op, ON_DEVICE);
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
    return index;
}

static void add_calls(Builder *builder) {
    const Plan *plan = builder->plan;
    // A captured operation's call is the graph launch, which is then the first call.
    for (int i = 0; i < plan->op_count; i++)
        builder->layout.call_of[i] =
            i < plan->captured_count ? 0 : add_call(builder, &plan->ops[i]);
}

static void add_device_work(Builder *builder) {
    Layout *layout = &builder->layout;
    for (int i = 0; i < builder->plan->op_count; i++) {
        const Op *op = &builder->plan->ops[i];
        int call = layout->call_of[i];
        layout->work_of[i] = action_is_queued(op->action) ? add_work(builder, op, call) : NONE;
        Span *span = &layout->timeline.spans[call];
        bool reads_back = op->action == DO_D2H && span_is_pageable_copy(span);
        if (op->action == DO_SYNC || op->action == DO_FINISH || reads_back)
            span->awaits = builder->last_in_stream[op->stream + 1];
    }
}

Layout layout_build(const Plan *plan, const Solos *solos) {
    Builder builder = {
        .plan = plan,
        .solos = solos,
        .layout = {.timeline.spans = NEW(Span, 2 * plan->op_count),
                   .call_of = NEW(int, plan->op_count),
                   .work_of = NEW(int, plan->op_count)},
        .last_in_stream = NEW(int, plan->join_stream + 2),
        .recorded_by = NEW(int, plan->event_count),
    };
    for (int i = 0; i < plan->join_stream + 2; i++)
        builder.last_in_stream[i] = NONE;
    add_calls(&builder);
    add_device_work(&builder);
    free(builder.last_in_stream);
    free(builder.recorded_by);
    return builder.layout;
}

Timeline layout_finish(Layout *layout) {
    free(layout->call_of);
    free(layout->work_of);
    return layout->timeline;
}
