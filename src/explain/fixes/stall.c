// A busy host now and then stalls one call. Many fixes would hide that, and a short window would
// credit them with it, though the next run has no such stall.
#include "base/alloc.h"
#include "explain/fixes/trials.h"

// The host's time for the calls of one task, with the gap before each.
typedef struct {
    int slowest;
    float longest, second;
} HostTimes;

static float gap_and_call(const Op *op) {
    return op->recorded.gap + (float)recorded_or(op->recorded.call, 0);
}

// Loading code comes once too, but it comes in every run.
static HostTimes find_worst_stall(const Plan *plan) {
    HostTimes *tasks = NEW(HostTimes, plan->task_count);
    for (int i = 0; i < plan->op_count; i++) {
        HostTimes *times = &tasks[plan->ops[i].task];
        float time = plan->ops[i].loads ? 0 : gap_and_call(&plan->ops[i]);
        if (time > times->longest)
            *times = (HostTimes){.slowest = i, .longest = time, .second = times->longest};
        else
            times->second = fmaxf(times->second, time);
    }
    HostTimes worst = {0};
    for (const HostTimes *times = tasks; times < tasks + plan->task_count; times++)
        if (times->longest - times->second > worst.longest - worst.second)
            worst = *times;
    free(tasks);
    return worst;
}

bool take_out_stall(Baseline *baseline) {
    HostTimes stall = find_worst_stall(&baseline->trace.plan);
    if (baseline->passes.count < FEWEST_REPEATS ||
        stall.longest - stall.second <= NEEDED * baseline->time)
        return false;
    baseline->trace.plan = plan_copy(&baseline->trace.plan);
    Recorded *recorded = &baseline->trace.plan.ops[stall.slowest].recorded;
    float *parts[] = {&recorded->gap, &recorded->dispatch, &recorded->own_work, &recorded->call};
    for (int i = 0; i < COUNT_OF(parts); i++)
        *parts[i] *= stall.second / stall.longest;
    baseline->time = replay(&baseline->trace.plan, &baseline->machine);
    return true;
}
