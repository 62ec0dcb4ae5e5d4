#include "explain/loops/launches.h"

#include "base/alloc.h"
#include "plan/blocking.h"

static int busiest_process(const Plan *plan) {
    int *counts = NEW(int, UINT16_MAX + 1);
    int busiest = 0;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++)
        if (action_is_work(op->action) && ++counts[stream_of(plan, op)->process] > counts[busiest])
            busiest = stream_of(plan, op)->process;
    free(counts);
    return busiest;
}

static uint64_t key_of_launch(const Launches *launches, int launch, Sorting sorting) {
    const Plan *plan = &launches->trace->plan;
    const Op *op = &plan->ops[launches->ops[launch]];
    if (sorting == BY_SHAPE) // frameworks hand their copies to whichever stream is free
        return key_of_pair((uint32_t)op->task, op->action == DO_KERNEL ? (uint32_t)op->stream : 0);
    if (sorting == BY_NAME)
        return key_of_pair(op->action, (uint32_t)plan->tasks[op->task].name);
    const int *alone = launches->kinds[BY_NAME];
    return key_of_pair(2 * (uint32_t)alone[launch] + launches->follows_wait[launch],
                       (uint32_t)(launch > 0 ? alone[launch - 1] : NONE));
}

static void sort_into_kinds(Launches *launches, Sorting sorting) {
    int *kinds = NEW(int, launches->count);
    Ids keys = {0};
    for (int i = 0; i < launches->count; i++)
        kinds[i] = ids_add(&keys, key_of_launch(launches, i, sorting));
    launches->kinds[sorting] = kinds;
    launches->kind_counts[sorting] = keys.count;
    ids_free(&keys);
}

Launches launches_of(const Trace *trace) {
    const Plan *plan = &trace->plan;
    Launches launches = {.trace = trace,
                         .process = busiest_process(plan),
                         .ops = NEW(int, plan->op_count),
                         .ran = NEW(Interval, plan->op_count),
                         .follows_wait = NEW(bool, plan->op_count + 1)};
    bool is_in_graph = false;
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        is_in_graph &= op_is_in_graph(op);
        if (stream_of(plan, op)->process != launches.process)
            continue;
        launches.follows_wait[launches.count] |= action_only_waits(op->action);
        if (!action_is_work(op->action))
            continue;
        if (!is_in_graph) {
            launches.ops[launches.count] = i;
            launches.ran[launches.count++] = NO_TIME;
        }
        Interval *ran = &launches.ran[launches.count - 1];
        *ran = interval_around(*ran, (Interval){trace->times[i].start, trace->times[i].end});
        is_in_graph = op_is_in_graph(op);
    }
    for (Sorting sorting = 0; sorting < SORTINGS; sorting++)
        sort_into_kinds(&launches, sorting);
    return launches;
}

void launches_free(Launches *launches) {
    free(launches->ops);
    free(launches->ran);
    free(launches->follows_wait);
    for (Sorting sorting = 0; sorting < SORTINGS; sorting++)
        free(launches->kinds[sorting]);
}

int launch_at(const Launches *launches, double time) {
    int first = 0;
    for (int end = launches->count; first < end;) {
        int middle = (first + end) / 2;
        if (launch_called(launches, middle) < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

Interval stretch_ran(const Launches *launches, Stretch stretch) {
    Interval ran = NO_TIME;
    for (int i = stretch.first; i < stretch.end; i++)
        ran = interval_around(ran, launches->ran[i]);
    return ran;
}
