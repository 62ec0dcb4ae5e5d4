#include "plan/plan.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/units.h"

Op blank_op(Action action, int stream) {
    return (Op){.action = action,
                .stream = stream,
                .worker = NONE,
                .task = NONE,
                .slot = NONE,
                .dependencies = NONE,
                .woken_by = NONE,
                .recorded = {.call = NAN, .tail = NAN, .duration = NAN}};
}

// With its own tables, but the operations of `plan`.
static Plan with_own_tables(const Plan *plan) {
    Plan copy = *plan;
    copy.streams = duplicate(plan->streams, plan->stream_count, sizeof(Stream));
    copy.tasks = duplicate(plan->tasks, plan->task_count, sizeof(Task));
    return copy;
}

Plan plan_copy(const Plan *plan) {
    Plan copy = with_own_tables(plan);
    copy.ops = duplicate(plan->ops, plan->op_count, sizeof(Op));
    copy.dependencies = duplicate(plan->dependencies, plan->dependency_count, sizeof(Dependency));
    return copy;
}

void plan_free(Plan *plan) {
    free(plan->streams);
    free(plan->tasks);
    free(plan->ops);
    free(plan->dependencies);
    *plan = (Plan){0};
}

int plan_add_stream(Plan *plan, Stream stream) {
    PUSH(plan->streams, plan->stream_count, stream);
    plan->context_count = MAX(plan->context_count, stream.context + 1);
    plan->device_count = MAX(plan->device_count, stream.device + 1);
    return plan->stream_count - 1;
}

int plan_add_task(Plan *plan, Task task) {
    PUSH(plan->tasks, plan->task_count, task);
    return plan->task_count - 1;
}

void plan_add_dependency(Plan *plan, int op, int earlier) {
    PUSH(plan->dependencies, plan->dependency_count,
         ((Dependency){earlier, plan->ops[op].dependencies}));
    plan->ops[op].dependencies = plan->dependency_count - 1;
}

// Gives `to` those operations of `from` that have a place, by their index there.
static void move_ops(Plan *to, const Plan *from, const int *places, int count) {
    to->ops = duplicate(from->ops, count, sizeof(Op)); // for its room; each is set below
    to->op_count = count;
    to->dependencies = NULL;
    to->dependency_count = 0;
    for (int i = 0; i < from->op_count; i++) {
        const Op *op = &from->ops[i];
        if (places[i] == NONE)
            continue;
        to->ops[places[i]] = *op;
        to->ops[places[i]].dependencies = NONE;
        to->ops[places[i]].woken_by = op->woken_by == NONE ? NONE : places[op->woken_by];
        for (int at = op->dependencies; at != NONE; at = from->dependencies[at].next)
            if (places[from->dependencies[at].earlier] != NONE)
                plan_add_dependency(to, places[i], places[from->dependencies[at].earlier]);
    }
}

void plan_rearrange(Plan *plan, const int *kept, int count) {
    Plan old = *plan;
    int *places = list_of_none(plan->op_count);
    for (int i = 0; i < count; i++)
        places[kept[i]] = i;
    move_ops(plan, &old, places, count);
    free(places);
    free(old.ops);
    free(old.dependencies);
}

// Adds the operations of `from` between `first` and `end`, which keep their links to each other.
static void append_ops(Plan *to, const Plan *from, int first, int end) {
    int shift = to->op_count - first;
    for (const Op *op = from->ops + first; op < from->ops + end; op++) {
        Op copy = *op;
        copy.dependencies = NONE;
        copy.woken_by = op->woken_by >= first && op->woken_by < end ? op->woken_by + shift : NONE;
        PUSH(to->ops, to->op_count, copy);
        for (int at = op->dependencies; at != NONE; at = from->dependencies[at].next) {
            int earlier = from->dependencies[at].earlier;
            if (earlier >= first && earlier < end)
                plan_add_dependency(to, to->op_count - 1, earlier + shift);
        }
    }
}

Plan plan_slice(const Plan *plan, int first, int end) {
    Plan slice = with_own_tables(plan);
    slice.ops = duplicate(plan->ops, 0, sizeof(Op));
    slice.dependencies = NULL;
    slice.op_count = slice.dependency_count = 0;
    append_ops(&slice, plan, first, end);
    return slice;
}

void plan_append(Plan *plan, const Plan *whole, const Plan *slice) {
    int first = plan->op_count;
    int more_streams = plan->stream_count - whole->stream_count;
    int more_tasks = plan->task_count - whole->task_count;
    int more_threads = plan->thread_count - whole->thread_count;
    plan->thread_count += slice->thread_count - whole->thread_count;
    for (int i = whole->stream_count; i < slice->stream_count; i++)
        plan_add_stream(plan, slice->streams[i]);
    for (int i = whole->task_count; i < slice->task_count; i++)
        plan_add_task(plan, slice->tasks[i]);
    append_ops(plan, slice, 0, slice->op_count);
    for (Op *op = plan->ops + first; op < plan->ops + plan->op_count; op++) {
        op->stream += op->stream >= whole->stream_count ? more_streams : 0;
        op->task += op->task >= whole->task_count ? more_tasks : 0;
        op->thread += op->thread >= whole->thread_count ? more_threads : 0;
    }
}

const Work *work_of(const Plan *plan, const Op *op) {
    static const Work none;
    return op->task == NONE ? &none : &plan->tasks[op->task].work;
}

double lead_of(const Plan *plan, const Op *op) {
    return op->dependent ? ns_to_us(MIN(plan->lead, work_of(plan, op)->length)) : 0;
}

bool plan_has_priorities(const Plan *plan) {
    for (int i = 0; i < plan->stream_count; i++)
        if (plan->streams[i].priority != 0)
            return true;
    return false;
}

bool plan_has_own_kernel(const Plan *plan) {
    for (int i = 0; i < plan->task_count; i++)
        if (kernel_is_own(plan->tasks[i].work.kernel))
            return true;
    return false;
}

bool plan_copies_with(const Plan *plan, HostMemory memory) {
    for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++)
        if (action_is_copy(task->action) && task->work.host_memory == memory)
            return true;
    return false;
}

int64_t plan_result_bytes(const Plan *plan) {
    return MAX(plan->record_count, 1) * (int64_t)sizeof(uint32_t);
}

int64_t plan_gate_limit(const Plan *plan) {
    return 250 * MILLISECOND + 100 * MICROSECOND * plan->op_count;
}

static void print_op(FILE *out, const Plan *plan, const Op *op) {
    fputs(actions[op->action].name, out);
    if (op->action == DO_RECORD || op->action == DO_WAIT)
        fprintf(out, " e%d", op->slot);
    if (op->stream >= plan->join_stream)
        fputs(op->stream == plan->join_stream ? " @join" : " @default", out);
    else
        fprintf(out, " @%d", op->stream);
    if (plan->thread_count > 1)
        fprintf(out, " (thread %d)", op->thread);
    fputs(op->captured ? " (captured)\n" : "\n", out);
}

void plan_print(FILE *out, const Plan *plan) {
    for (int i = 0; i < plan->op_count; i++)
        print_op(out, plan, &plan->ops[i]);
}
