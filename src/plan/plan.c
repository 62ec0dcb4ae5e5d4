#include "plan/plan.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "config/kinds.h"

typedef struct {
    Plan plan;
    int *join_events;      // by stream: the event that the join stream waits for
    int *open_allocation;  // by worker: its latest allocation that is not yet freed
    int *allocated_before; // by allocation: the worker's open one when it was made
} Builder;

static void add(Plan *plan, Action action, int stream, int slot) {
    Op op = {.action = action, .stream = stream, .worker = NONE, .step = NONE, .slot = slot};
    PUSH(plan->ops, plan->op_count, op);
}

int point_worker_count(const Point *point) {
    return (int)(point->kind == KIND_PIPELINE ? point->chunks : point->streams);
}

static int worker_stream_count(const Point *point) {
    if (point->stream_kind == STREAM_DEFAULT || point->launch == LAUNCH_FUSED)
        return 0;
    return point->launch == LAUNCH_SERIAL ? 1 : MIN((int)point->streams, point_worker_count(point));
}

static int stream_of(const Plan *plan, int worker, const Step *step) {
    if (step->target == ON_DEFAULT_STREAM || plan->point.stream_kind == STREAM_DEFAULT)
        return DEFAULT_STREAM;
    // A fused launch needs no join, so it goes in the join stream, which is then stream 0.
    return plan->join_stream > 0 ? worker % plan->join_stream : 0;
}

static bool runs_on(const Step *step, int worker) {
    return step->target < 0 || step->target == worker;
}

// A free step gives back its worker's latest allocation. With none, it gets one made beforehand.
static int allocation_slot(Builder *builder, int worker, Action action) {
    int *open = &builder->open_allocation[worker];
    if (action == DO_FREE && *open != NONE) {
        int slot = *open;
        *open = builder->allocated_before[slot];
        return slot;
    }
    int slot = builder->plan.allocation_count++;
    if (action == DO_MALLOC) {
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
    if (action == DO_MALLOC || action == DO_FREE)
        return allocation_slot(builder, worker, action);
    return action == DO_EVENT ? plan->event_count++ : NONE;
}

static void add_step(Builder *builder, int worker, int index) {
    Plan *plan = &builder->plan;
    const Step *step = &plan->steps.at[index];
    if (!runs_on(step, worker))
        return;
    Op op = {.action = step->action,
             .stream = stream_of(plan, worker, step),
             .thread = worker % plan->thread_count,
             .worker = worker,
             .step = index,
             .slot = take_slot(builder, worker, step->action)};
    PUSH(plan->ops, plan->op_count, op);
}

static void record_for_join(Builder *builder, int stream, int thread) {
    Plan *plan = &builder->plan;
    builder->join_events[stream] = plan->event_count;
    add(plan, DO_RECORD, stream, plan->event_count++);
    plan->ops[plan->op_count - 1].thread = thread;
}

// Records a stream's event once its last worker has issued everything.
static void end_worker(Builder *builder, int worker) {
    const Plan *plan = &builder->plan;
    if (worker >= plan->worker_count - plan->join_stream)
        record_for_join(builder, worker % plan->join_stream, worker % plan->thread_count);
}

static void add_workers(Builder *builder) {
    const Plan *plan = &builder->plan;
    int workers = plan->worker_count / plan->workers_a_launch;
    if (plan->point.order == ORDER_BREADTH)
        for (int step = 0; step < plan->steps.count; step++)
            for (int worker = 0; worker < workers; worker++)
                add_step(builder, worker, step);
    for (int worker = 0; worker < workers; worker++) {
        if (plan->point.order == ORDER_DEPTH)
            for (int step = 0; step < plan->steps.count; step++)
                add_step(builder, worker, step);
        end_worker(builder, worker);
    }
}

static bool uses_default_stream(const Plan *plan) {
    for (int i = 0; i < plan->steps.count; i++)
        if (stream_of(plan, 0, &plan->steps.at[i]) == DEFAULT_STREAM)
            return true;
    return false;
}

// Makes every stream start after what the join stream holds: the gate, or a capture's beginning.
static void add_fork(Plan *plan) {
    int event = plan->event_count++;
    add(plan, DO_RECORD, plan->join_stream, event);
    for (int stream = 0; stream < plan->join_stream; stream++)
        add(plan, DO_WAIT, stream, event);
    if (uses_default_stream(plan))
        add(plan, DO_WAIT, DEFAULT_STREAM, event);
}

static void add_join(Builder *builder) {
    Plan *plan = &builder->plan;
    if (plan->thread_count > 1)
        add(plan, DO_GATHER, plan->join_stream, NONE);
    if (uses_default_stream(plan)) {
        add(plan, DO_RECORD, DEFAULT_STREAM, plan->event_count);
        add(plan, DO_WAIT, plan->join_stream, plan->event_count++);
    }
    for (int stream = 0; stream < plan->join_stream; stream++)
        add(plan, DO_WAIT, plan->join_stream, builder->join_events[stream]);
    if (plan->point.result == RESULT_COPY)
        add(plan, DO_RESULT, plan->join_stream, NONE);
}

static void add_everything(Builder *builder) {
    Plan *plan = &builder->plan;
    Launch launch = (Launch)plan->point.launch;
    if (launch == LAUNCH_GATED)
        add(plan, DO_GATE, plan->join_stream, NONE);
    if (launch == LAUNCH_GATED || launch == LAUNCH_GRAPH)
        add_fork(plan);
    add_workers(builder);
    add_join(builder);
    if (launch == LAUNCH_GATED)
        add(plan, DO_RELEASE, plan->join_stream, NONE);
    if (launch == LAUNCH_GRAPH) {
        plan->captured_count = plan->op_count;
        add(plan, DO_GRAPH, plan->join_stream, NONE);
    }
    add(plan, DO_FINISH, plan->join_stream, NONE);
}

Plan plan_build(const Point *point) {
    int workers = point_worker_count(point);
    Builder builder = {
        .plan = {.point = *point,
                 .steps = point_steps(point),
                 .worker_count = workers,
                 .join_stream = worker_stream_count(point),
                 .thread_count =
                     point->launch == LAUNCH_THREADS ? MIN((int)point->threads, workers) : 1,
                 .workers_a_launch = point->launch == LAUNCH_FUSED ? workers : 1},
        .join_events = NEW(int, workers),
        .open_allocation = NEW(int, workers),
    };
    builder.allocated_before = NEW(int, workers *builder.plan.steps.count);
    for (int worker = 0; worker < workers; worker++)
        builder.open_allocation[worker] = NONE;
    add_everything(&builder);
    free(builder.join_events);
    free(builder.open_allocation);
    free(builder.allocated_before);
    return builder.plan;
}

void plan_free(Plan *plan) {
    free(plan->ops);
    plan->ops = NULL;
}

StreamKind plan_stream_kind(const Plan *plan, int stream) {
    if (stream == DEFAULT_STREAM)
        return STREAM_DEFAULT;
    return plan->point.stream_kind == STREAM_NONBLOCKING ? STREAM_NONBLOCKING : STREAM_BLOCKING;
}

bool plan_has_own_kernel(const Plan *plan) {
    for (int i = 0; i < plan->steps.count; i++)
        if (plan->steps.at[i].work.kernel == KERNEL_OWN)
            return true;
    return false;
}

int64_t plan_result_bytes(const Plan *plan) {
    return MAX(plan->record_count, 1) * (int64_t)sizeof(uint32_t);
}

static void print_op(FILE *out, const Plan *plan, const Op *op) {
    fputs(action_names[op->action], out);
    if (op->action == DO_RECORD || op->action == DO_WAIT)
        fprintf(out, " e%d", op->slot);
    if (op->stream == DEFAULT_STREAM || op->stream == plan->join_stream)
        fputs(op->stream == DEFAULT_STREAM ? " @default" : " @join", out);
    else
        fprintf(out, " @%d", op->stream);
    if (plan->thread_count > 1)
        fprintf(out, " (thread %d)", op->thread);
    fputs(op < plan->ops + plan->captured_count ? " (captured)\n" : "\n", out);
}

void plan_print(FILE *out, const Plan *plan) {
    for (int i = 0; i < plan->op_count; i++)
        print_op(out, plan, &plan->ops[i]);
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
    return total;
}
