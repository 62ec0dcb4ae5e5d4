// Some limits have no fix: the GPU may simply be full, or the host may have work of its own. They
// are found as fixes are, by replaying the plan in a world without them, but they are not findings.
#include "base/alloc.h"
#include "explain/baseline.h"

typedef struct {
    const Trace *trace;
    Plan plan;
    Machine machine;
} World;

static void without_launch_costs(World *world) {
    for (Op *op = world->plan.ops; op < world->plan.ops + world->plan.op_count; op++) {
        if (!op->unseen)
            drop_dispatch(op);
        op->recorded.call = op_is_queued(op) && !op->loads ? 0 : op->recorded.call;
    }
}

// Where waits were not recorded, a gap may have been one.
static void without_host_work(World *world) {
    for (Op *op = world->plan.ops;
         op < world->plan.ops + world->plan.op_count && !world->trace->lacks.all_waits; op++)
        if (!op->unseen)
            drop_own_work(op);
}

static double time_seen(const World *world, int op) {
    return world->trace->times[op].end - world->trace->times[op].start;
}

// Each kernel takes as long as it did, whatever runs beside it.
static void at_the_pace_seen(World *world) {
    world->machine.endless_throughput = true;
    for (int i = 0; i < world->plan.op_count; i++)
        if (world->plan.ops[i].action == DO_KERNEL)
            world->plan.ops[i].recorded.duration = (float)time_seen(world, i);
}

static void with_endless_room(World *world) {
    at_the_pace_seen(world);
    world->machine.endless_room = true;
}

static void with_endless_kernels(World *world) {
    at_the_pace_seen(world);
    world->machine.profile.device.resident_kernels *= 4;
}

// One kernel in one shape.
typedef struct {
    double alone;  // the longest that it took with the device to itself
    double shares; // the sum of its launches' shares of the device's time
    int launches;
} Sightings;

// A kernel is known to have been slowed only if it was also seen with the device to itself. If it
// was then quicker than sharing can explain, it had less to do.
static void without_contention(World *world) {
    const Plan *plan = &world->plan;
    Sightings *tasks = NEW(Sightings, plan->task_count);
    for (int i = 0; i < plan->task_count; i++)
        tasks[i].alone = world->trace->alone_before[i];
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        if (op->action != DO_KERNEL)
            continue;
        Sightings *seen = &tasks[op->task];
        if (op->recorded.duration >= 0.99 * time_seen(world, i))
            seen->alone = fmax(seen->alone, op->recorded.duration);
        seen->shares += op->recorded.duration;
        seen->launches++;
    }
    at_the_pace_seen(world);
    for (Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        const Sightings *seen = op->action == DO_KERNEL ? &tasks[op->task] : NULL;
        if (seen && seen->shares <= GOOD_ENOUGH * seen->alone * seen->launches)
            op->recorded.duration = fminf(op->recorded.duration, (float)seen->alone);
    }
    free(tasks);
}

static const struct {
    Limit limit;
    void (*remove)(World *world);
    const char *evidence;
} limits[] = {
    {LIMIT_LAUNCH, without_launch_costs, "the device waits while the host issues its work"},
    {LIMIT_HOST_WORK, without_host_work, "the device waits while the host works outside CUDA"},
    {LIMIT_SM_RESOURCES, with_endless_room, "kernels wait for room on the SMs, which others fill"},
    {LIMIT_GRID_LIMIT, with_endless_kernels,
     "kernels wait because the device runs only so many at once"},
    {LIMIT_CONTENTION, without_contention,
     "kernels run side by side, but each is slower than it was alone"},
};

static void try_limits(const Baseline *baseline, Verdict *verdict) {
    double best = baseline->time / GOOD_ENOUGH - baseline->error;
    for (int i = 0; i < COUNT_OF(limits); i++) {
        World world = {&baseline->trace, plan_copy(&baseline->trace.plan), baseline->machine};
        limits[i].remove(&world);
        double time = replay(&world.plan, &world.machine);
        plan_free(&world.plan);
        if (!(time < best))
            continue;
        best = time;
        verdict->limit = limits[i].limit;
        verdict->lost = baseline->time - time;
        SET_TEXT(verdict->evidence, "%s lost, as predicted: %s.", about_time(verdict->lost).text,
                 limits[i].evidence);
    }
}

static double longest_chain(const Plan *plan) {
    double *chain = NEW(double, plan->op_count);
    double longest = 0;
    Order *order = order_new(plan);
    for (int i = 0; i < plan->op_count; i++) {
        Edges edges = order_issue(order, i);
        for (const Edge *edge = edges.at; edge < edges.at + edges.count; edge++)
            if (edge->kind == EDGE_STREAM || edge->kind == EDGE_EVENT ||
                edge->kind == EDGE_DEPENDENCY)
                chain[i] = fmax(chain[i], chain[edge->earlier]);
        chain[i] += action_is_work(plan->ops[i].action) ? plan->ops[i].recorded.duration : 0;
        longest = fmax(longest, chain[i]);
    }
    order_free(order);
    free(chain);
    return longest;
}

Verdict find_limit(const Baseline *baseline, const Trials *trials) {
    const Finding *first = trials->findings;
    Verdict verdict = {.detail = DETAIL_NONE, .ideal = longest_chain(&baseline->trace.plan)};
    if (has_lost_work(baseline->lost_work)) {
        verdict.limit = LIMIT_UNKNOWN;
        return verdict;
    }
    // A fix that wins little does not hide a limit that loses much.
    if (trials->count == 0 || baseline->time <= GOOD_ENOUGH * (baseline->time - first->saves))
        try_limits(baseline, &verdict);
    if (verdict.limit == LIMIT_NONE && trials->count > 0) {
        verdict.limit = first->limit;
        verdict.detail = first->detail;
        verdict.lost = first->saves;
        SET_TEXT(verdict.evidence, "%s lost, as predicted: %s.", about_time(first->saves).text,
                 first->evidence);
    }
    for (int i = trials->count - 1; i >= 0; i--)
        verdict.second = first[i].limit != verdict.limit ? first[i].limit : verdict.second;
    return verdict;
}
