#include "plan/layout.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/units.h"
#include "plan/blocking.h"
#include "plan/fit.h"
#include "plan/order.h"

typedef struct {
    const Plan *plan;
    const AloneTimes *alone_times;
    const OpTimes *times;
    Timeline timeline;
    int *call_of;    // by operation: the span of the call that issues it
    int *span_of;    // by operation: the span of its work, or of the work that stands for it
    double *free_at; // by thread: when its last call returned; 0 before the first
    bool used[KERNEL_OTHER + 1];
} Builder;

Work bulk_form(Work work) {
    work.host_memory = HOST_PINNED;
    work.bytes = MAX(16 * MIB, MIN(work.bytes, 256 * MIB));
    return work;
}

static int name_for(Builder *builder, int name) {
    return name == NONE ? NONE
                        : names_add(&builder->timeline.names, builder->plan->names->at[name]);
}

static Span span_for(Builder *builder, const Op *op, SpanPlace place) {
    const Plan *plan = builder->plan;
    Span span = blank_span(place, op->action);
    span.stream = stream_of(plan, op)->number % (MOST_STREAMS + 1);
    span.stream_kind = stream_of(plan, op)->kind;
    span.worker = op->worker;
    if (op->action == DO_RESULT)
        span.bytes = plan_result_bytes(plan);
    if (op->task == NONE)
        return span;
    const Task *task = &plan->tasks[op->task];
    span.name = name_for(builder, place == ON_HOST ? task->call : task->name);
    span.bytes = task->work.bytes;
    if (action_is_copy(op->action))
        span.host_memory = (HostMemory)task->work.host_memory;
    if (op->action == DO_KERNEL)
        span.kernel = (KernelId)task->work.kernel;
    return span;
}

static int add(Builder *builder, Span span) {
    PUSH(builder->timeline.spans, builder->timeline.count, span);
    return builder->timeline.count - 1;
}

// A recording does not show what the host did between its calls, only for how long.
static void add_cpu_work_before(Builder *builder, const Span *call, double free_at) {
    if (free_at == 0 || call->start - free_at <= LONGEST_DISPATCH_US)
        return;
    Span gap = blank_span(ON_HOST, DO_CPU);
    gap.start = free_at;
    gap.end = call->start;
    gap.thread = call->thread;
    gap.inferred = 1;
    add(builder, gap);
}

static int add_call(Builder *builder, int index) {
    const Op *op = &builder->plan->ops[index];
    Span call = span_for(builder, op, ON_HOST);
    call.start = builder->times[index].called;
    call.end = builder->times[index].returned;
    call.thread = op->thread % MOST_THREADS;
    call.first_use = op->loads;
    if (builder->plan->cold && op->action == DO_KERNEL) {
        call.first_use = !builder->used[call.kernel];
        builder->used[call.kernel] = true;
    }
    if (!builder->alone_times)
        add_cpu_work_before(builder, &call, builder->free_at[op->thread]);
    builder->free_at[op->thread] = call.end;
    return add(builder, call);
}

static void describe_kernel(const Builder *builder, const Op *op, Span *span) {
    const Plan *plan = builder->plan;
    span->grid = (int)work_of(plan, op)->grid * plan->workers_a_launch;
    span->footprint = footprint_of_task(&plan->tasks[op->task]);
    if (!builder->alone_times)
        return;
    const Alone *alone = &builder->alone_times->of[op->task];
    span->grid = alone->launches > 0 ? alone->grid : span->grid;
    span->footprint = alone->footprint;
    span->blocks_per_sm = alone->blocks_per_sm;
    span->block_alone = alone->block_time;
    span->lead = op->dependent ? lead_of(plan, op) : NAN;
    span->sms =
        stream_of(plan, op)->sms ? sms_of(stream_of(plan, op), builder->alone_times->sms) : NONE;
    span->block_time = builder->times[op - plan->ops].block_time;
}

static void set_times_alone(Span *span, const Alone *alone) {
    span->alone = alone->time;
    if (alone->us_a_byte > 0)
        span->ideal = fmin(alone->time, alone->us_a_byte * (double)span->bytes);
}

static int span_behind(const Builder *builder, Edges edges, EdgeKind kind) {
    for (int i = 0; i < edges.count; i++)
        if (edges.at[i].kind == kind)
            return builder->span_of[edges.at[i].earlier];
    return NONE;
}

static int add_work(Builder *builder, int index, Edges edges) {
    const Op *op = &builder->plan->ops[index];
    if (op->action == DO_GRAPH) // it has no span of its own
        return span_behind(builder, edges, EDGE_DEPENDENCY);
    Span span = span_for(builder, op, ON_DEVICE);
    span.start = builder->times[index].start;
    span.end = builder->times[index].end;
    span.inferred = !builder->alone_times && !action_occupies_stream(op->action);
    span.call = builder->call_of[index];
    span.after = span_behind(builder, edges, EDGE_STREAM);
    span.awaits = span_behind(builder, edges, op->node ? EDGE_DEPENDENCY : EDGE_EVENT);
    if (builder->alone_times && action_is_work(op->action))
        set_times_alone(&span, &builder->alone_times->of[op->task]);
    if (builder->alone_times && op->action == DO_HOST_FUNCTION)
        span.alone = ns_to_us(work_of(builder->plan, op)->length);
    if (op->action == DO_KERNEL)
        describe_kernel(builder, op, &span);
    return add(builder, span);
}

static int compare_returns(const void *left, const void *right, void *context) {
    const OpTimes *times = context;
    int a = *(const int *)left;
    int b = *(const int *)right;
    return times[a].returned != times[b].returned ? (times[a].returned > times[b].returned ? 1 : -1)
                                                  : a - b;
}

// A config's threads race, so its plan does not say in what order their calls reached a shared
// stream.
static int *order_of_issue(const Plan *plan, const OpTimes *times) {
    int *order = NEW(int, plan->op_count);
    for (int i = 0; i < plan->op_count; i++)
        order[i] = i;
    if (plan->thread_count > 1 && plan_has_workers(plan))
        qsort_r(order, (size_t)plan->op_count, sizeof *order, compare_returns, (void *)times);
    return order;
}

// What a graph launch issues comes just before it, and has it as its call.
static void add_calls(Builder *builder, const int *issued) {
    const Plan *plan = builder->plan;
    for (int i = 0, first = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[issued[i]];
        if (op_is_in_graph(op))
            continue;
        for (int call = add_call(builder, issued[i]); first <= i; first++)
            builder->call_of[issued[first]] = call;
    }
}

static void add_device_side(Builder *builder, const int *issued) {
    const Plan *plan = builder->plan;
    Order *order = order_new(plan);
    for (const int *index = issued; index < issued + plan->op_count; index++) {
        const Op *op = &plan->ops[*index];
        Edges edges = order_issue(order, *index);
        if (op_is_queued(op))
            builder->span_of[*index] = add_work(builder, *index, edges);
        if (builder->alone_times && op->action == DO_KERNEL && !op->captured &&
            builder->alone_times->of[op->task].waits)
            builder->timeline.spans[builder->call_of[*index]].awaits = builder->span_of[*index];
        // Blocking launches are left to the verdict, which must find them from their times.
        HostWait wait = op->action == DO_KERNEL || op->action == DO_GRAPH ? WAITS_FOR_NOTHING
                                                                          : op_host_wait(plan, op);
        if (wait == WAITS_FOR_STREAM || wait == WAITS_FOR_EVENT)
            builder->timeline.spans[builder->call_of[*index]].awaits =
                span_behind(builder, edges, EDGE_HOST_WAIT);
    }
    order_free(order);
}

Timeline layout_timeline(const Plan *plan, const AloneTimes *alone_times, const OpTimes *times) {
    Builder builder = {plan,
                       alone_times,
                       times,
                       .call_of = NEW(int, plan->op_count),
                       .span_of = list_of_none(plan->op_count),
                       .free_at = NEW(double, plan->thread_count)};
    int *issued = order_of_issue(plan, times);
    add_calls(&builder, issued);
    add_device_side(&builder, issued);
    free(issued);
    free(builder.call_of);
    free(builder.span_of);
    free(builder.free_at);
    return builder.timeline;
}

double plan_end(const Plan *plan, const OpTimes *times) {
    bool *issues = NEW(bool, plan->thread_count);
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        issues[op->thread] |= op_is_queued(op);
    double end = 0;
    for (int i = 0; i < plan->op_count; i++)
        if (issues[plan->ops[i].thread])
            end = fmax(end, fmax(times[i].returned, times[i].end));
    free(issues);
    return end;
}
