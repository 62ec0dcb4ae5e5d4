#include "experiment/config/build.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiment/config/kinds.h"
#include "experiment/config/launch.h"
#include "experiment/config/turns.h"

typedef struct {
    Plan plan;
    const Point *point;
    Steps steps;
    int *join_events;      // by stream: the event that the join stream waits for
    int *open_allocation;  // by worker: its latest allocation that is not yet freed
    int *allocated_before; // by allocation: the worker's open one when it was made
    bool *pooled;          // by allocation
    int *signals;          // by repeat, step and worker: the operation that gave it
    int *last_in_stream;   // the Action, or NONE
} Builder;

static void add(Plan *plan, Action action, int stream, int slot) {
    Op op = blank_op(action, stream);
    op.slot = slot;
    PUSH(plan->ops, plan->op_count, op);
}

static int thread_count(const Point *point) {
    return launch_of(point)->threads ? MIN((int)point->threads, point_worker_count(point)) : 1;
}

static int worker_stream_count(const Point *point) {
    if (point->stream_kind == STREAM_DEFAULT || launch_of(point)->fused)
        return 0;
    if (point->stream_kind == STREAM_PER_THREAD)
        return thread_count(point);
    return launch_of(point)->one_stream ? 1 : MIN((int)point->streams, point_worker_count(point));
}

static int default_stream(const Plan *plan) {
    return plan->join_stream + 1;
}

static int stream_for(const Builder *builder, int worker, const Step *step) {
    const Plan *plan = &builder->plan;
    if (step->target == ON_DEFAULT_STREAM || builder->point->stream_kind == STREAM_DEFAULT)
        return default_stream(plan);
    // A fused launch needs no join, so it goes in the join stream, which is then stream 0.
    return plan->join_stream > 0 ? worker % plan->join_stream : 0;
}

// A free step gives back its worker's latest allocation. With none, it gets one made beforehand.
static int allocation_slot(Builder *builder, int worker, Action action) {
    int *open = &builder->open_allocation[worker];
    if (actions[action].allocates < 0 && *open != NONE) {
        int slot = *open;
        *open = builder->allocated_before[slot];
        return slot;
    }
    int slot = builder->plan.allocation_count++;
    if (actions[action].allocates > 0) {
        builder->allocated_before[slot] = *open;
        *open = slot;
    }
    return slot;
}

static int take_slot(Builder *builder, int worker, Action action) {
    Plan *plan = &builder->plan;
    if (action == DO_KERNEL) {
        plan->record_count += plan->workers_a_launch;
        return plan->record_count - plan->workers_a_launch;
    }
    if (actions[action].allocates)
        return allocation_slot(builder, worker, action);
    return action == DO_EVENT || action == DO_RECORD ? plan->event_count++ : NONE;
}

static int *signal_of(const Builder *builder, int repeat, int step, int worker) {
    return &builder->signals[(repeat * builder->steps.count + step) * builder->plan.worker_count +
                             worker];
}

// A thread does not issue a wait until the thread that signals has.
static void add_waits(Builder *builder, Turn turn, Op wait) {
    Plan *plan = &builder->plan;
    const Step *steps = builder->steps.at;
    for (int step = 0; step < builder->steps.count; step++)
        for (int worker = 0;
             step_answers(&steps[step], &steps[turn.step]) && worker < plan->worker_count;
             worker++) {
            if (!step_runs_on(&steps[step], worker))
                continue;
            int signal = *signal_of(builder, turn.repeat, step, worker);
            wait.slot = plan->ops[signal].slot;
            wait.woken_by = plan->ops[signal].thread == wait.thread ? NONE : signal;
            PUSH(plan->ops, plan->op_count, wait);
        }
}

static bool uses_default_stream(const Builder *builder) {
    for (int i = 0; i < builder->steps.count; i++)
        if (stream_for(builder, 0, &builder->steps.at[i]) == default_stream(&builder->plan))
            return true;
    return false;
}

// Beside the legacy default stream, other streams' work can come between two kernels of one stream.
static bool follows_a_kernel(const Builder *builder, int stream) {
    const Plan *plan = &builder->plan;
    return builder->last_in_stream[stream] == DO_KERNEL &&
           (plan->streams[0].kind == STREAM_NONBLOCKING ||
            plan->ops[plan->op_count - 1].stream == stream || !uses_default_stream(builder));
}

static void add_step(Builder *builder, Turn turn) {
    Plan *plan = &builder->plan;
    const Step *step = &builder->steps.at[turn.step];
    Op op = blank_op(step->action, stream_for(builder, turn.worker, step));
    op.thread = turn.worker % plan->thread_count;
    op.worker = turn.worker;
    op.task = turn.step;
    op.slot = take_slot(builder, turn.worker, step->action);
    if (actions[op.action].allocates > 0)
        builder->pooled[op.slot] = actions[op.action].pooled;
    op.never_waits = op.action == DO_FREE && builder->pooled[op.slot]; // it then waits for nothing
    op.dependent =
        plan->dependent_launch && op.action == DO_KERNEL && follows_a_kernel(builder, op.stream);
    if (action_is_queued(op.action) || actions[op.action].pooled)
        builder->last_in_stream[op.stream] = op.action;
    if (op.action == DO_RECORD)
        *signal_of(builder, turn.repeat, turn.step, turn.worker) = plan->op_count;
    if (op.action == DO_WAIT)
        add_waits(builder, turn, op);
    else
        PUSH(plan->ops, plan->op_count, op);
}

// Records a stream's event once its last worker has issued everything.
static void end_worker(Builder *builder, int worker) {
    Plan *plan = &builder->plan;
    if (worker < plan->worker_count - plan->join_stream)
        return;
    int stream = worker % plan->join_stream;
    builder->join_events[stream] = plan->event_count;
    add(plan, DO_RECORD, stream, plan->event_count++);
    plan->ops[plan->op_count - 1].thread = worker % plan->thread_count;
}

static void add_workers(Builder *builder) {
    const Plan *plan = &builder->plan;
    int workers = plan->worker_count / plan->workers_a_launch;
    Turns turns;
    Error impossible;
    turns_of(builder->point, &builder->steps, workers, &turns, &impossible);
    bool one_by_one = builder->point->order == ORDER_DEPTH && !has_step(&builder->steps, DO_WAIT);
    int ended = 0;
    for (int i = 0; i < turns.count; i++) {
        while (one_by_one && ended < turns.at[i].worker)
            end_worker(builder, ended++);
        add_step(builder, turns.at[i]);
    }
    while (ended < workers)
        end_worker(builder, ended++);
    free(turns.at);
}

// Makes every stream start after what the join stream holds: the gate, or a capture's beginning.
static void add_fork(Builder *builder) {
    Plan *plan = &builder->plan;
    int event = plan->event_count++;
    add(plan, DO_RECORD, plan->join_stream, event);
    for (int stream = 0; stream < plan->join_stream; stream++)
        add(plan, DO_WAIT, stream, event);
    if (uses_default_stream(builder))
        add(plan, DO_WAIT, default_stream(plan), event);
}

static void add_join(Builder *builder) {
    Plan *plan = &builder->plan;
    if (plan->thread_count > 1)
        add(plan, DO_GATHER, plan->join_stream, NONE);
    if (uses_default_stream(builder)) {
        add(plan, DO_RECORD, default_stream(plan), plan->event_count);
        add(plan, DO_WAIT, plan->join_stream, plan->event_count++);
    }
    for (int stream = 0; stream < plan->join_stream; stream++)
        add(plan, DO_WAIT, plan->join_stream, builder->join_events[stream]);
    if (builder->point->result == RESULT_COPY)
        add(plan, DO_RESULT, plan->join_stream, NONE);
}

static void add_everything(Builder *builder) {
    Plan *plan = &builder->plan;
    const LaunchMode *launch = launch_of(builder->point);
    if (launch->gated)
        add(plan, DO_GATE, plan->join_stream, NONE);
    if (launch->gated || launch->graph)
        add_fork(builder);
    add_workers(builder);
    add_join(builder);
    if (launch->gated)
        add(plan, DO_RELEASE, plan->join_stream, NONE);
    if (launch->graph) {
        while (plan->captured_count < plan->op_count)
            plan->ops[plan->captured_count++].captured = true;
        add(plan, DO_GRAPH, plan->join_stream, NONE);
    }
    add(plan, DO_FINISH, plan->join_stream, NONE);
}

// A green context's streams can only be non-blocking.
static void add_streams(Plan *plan, const Point *point) {
    KeySet idle = idle_keys(point);
    int urgent = idle & KEY_BIT(KEY_PRIORITY) ? NONE : control_stream(point->priority);
    int apart = idle & KEY_BIT(KEY_SMS) ? NONE : control_stream(point->sms);
    plan->partition = apart == NONE ? 0 : control_amount(point->sms);
    StreamKind kind = point->stream_kind == STREAM_NONBLOCKING || apart != NONE ? STREAM_NONBLOCKING
                                                                                : STREAM_BLOCKING;
    for (int number = 0; number <= plan->join_stream; number++) {
        Stream stream = {kind, number, .priority = number == urgent ? -1 : 0};
        if (number < plan->join_stream) { // it is a worker's
            stream.sms = -plan->partition;
            stream.per_thread = point->stream_kind == STREAM_PER_THREAD;
        }
        if (number == apart)
            stream.sms = plan->partition;
        plan_add_stream(plan, stream);
    }
    plan_add_stream(plan, (Stream){STREAM_DEFAULT, .number = NONE});
}

static Plan empty_plan(const Point *point) {
    int workers = point_worker_count(point);
    const LaunchMode *launch = launch_of(point);
    Plan plan = {.thread_count = thread_count(point),
                 .startup = point->startup,
                 .worker_count = workers,
                 .join_stream = worker_stream_count(point),
                 .workers_a_launch = launch->fused ? workers : 1,
                 .watched = control_stream(point->watch),
                 .dependent_launch = point->dependent_launch,
                 .lead = point->lead,
                 .gated = launch->gated,
                 .cold = point->start == START_COLD,
                 .mapped_results = point->result == RESULT_MAPPED,
                 .chunked = kinds[point->kind].chunked};
    add_streams(&plan, point);
    return plan;
}

Plan plan_build(const Point *point) {
    int workers = point_worker_count(point);
    Builder builder = {empty_plan(point), point, point_steps(point), NEW(int, workers),
                       .open_allocation = list_of_none(workers)};
    int64_t turns = point->repeat * workers * builder.steps.count;
    builder.allocated_before = NEW(int, turns);
    builder.pooled = NEW(bool, turns);
    builder.signals = NEW(int, turns);
    builder.last_in_stream = list_of_none(builder.plan.stream_count);
    for (const Step *step = builder.steps.at; step < builder.steps.at + builder.steps.count; step++)
        plan_add_task(&builder.plan,
                      (Task){step->action, .call = NONE, .name = NONE, .work = step->work});
    add_everything(&builder);
    free(builder.join_events);
    free(builder.open_allocation);
    free(builder.allocated_before);
    free(builder.pooled);
    free(builder.signals);
    free(builder.last_in_stream);
    return builder.plan;
}

Plan plan_of_one_step(Action action, Work work) {
    Point point = {
        .streams = 1, .launch = LAUNCH_SERIAL, .repeat = 1, .work = work, .startup.connections = 1};
    point.work.buffer = 0; // any memory of that size takes as long
    SET_TEXT(point.steps, "%s", actions[action].name);
    return plan_build(&point);
}

double rough_serial_us(const Point *point) {
    enum { CALL_US = 5, BLOCKS_AT_ONCE = 128, BYTES_A_US = 10000 };
    enum { PASS_US = 25, ITEMS_A_US = 1000 };
    if (point->kind == KIND_LOOP)
        return (double)point->passes * (PASS_US + (double)point->items / ITEMS_A_US);
    if (!kinds[point->kind].planned)
        return ns_to_us(point->work.length) + (double)point->work.bytes / BYTES_A_US;
    Steps steps = point_steps(point);
    double total = 0;
    for (const Step *step = steps.at; step < steps.at + steps.count; step++) {
        double waves = step->work.kernel == KERNEL_DATA
                           ? 1
                           : fmax(1, (double)step->work.grid / BLOCKS_AT_ONCE);
        double each = CALL_US + (ns_to_us(step->work.length) + 1) * waves +
                      (double)step->work.bytes / BYTES_A_US;
        total += each * (step->target < 0 ? point_worker_count(point) : 1);
    }
    return total * (double)point->repeat;
}
