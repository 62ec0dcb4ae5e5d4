// A tracer makes every call a little slower, and a saving must be for the program with no tracer.
// What it adds to each kind of call was measured on the same machine, just after the program ran.
// It adds more to a real program, whose own code pushes the tracer's out of the caches. Samples
// show how much.
#include "explain/lengths/derive.h"
#include "plan/thresholds.h"

// Watching managed memory makes its faults so many times slower. These make the test programs'
// times, with this taken out, match their times with no recorder.
static const float fault_slowdowns[] = {
    [BY_STREAMLAB] = 1.25F, [BY_PYTORCH] = 1, [BY_NSIGHT] = 1.6F};

static double known(double cost) {
    return isnan(cost) ? 0 : cost;
}

// What tracing adds to building graphs is known for each node. Gives its share of those calls'
// time.
static double share_of_building(const Plan *plan, const TraceCosts *costs) {
    double building = 0;
    int new_nodes = 0;
    bool is_new = false;
    for (const Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        building += op->action == DO_BUILD_GRAPH ? op->recorded.call : 0;
        new_nodes += is_new && op_is_in_graph(op);
        is_new = op->action == DO_BUILD_GRAPH || (is_new && op->action != DO_GRAPH);
    }
    return new_nodes * fmax(0, known(costs->graph_build - costs->graph_node)) / fmax(1, building);
}

// A graph's whole cost comes before its first node can start.
static double cost_of_graph(const Plan *plan, const Op *op, const TraceCosts *costs) {
    if (op > plan->ops && op_is_in_graph(op - 1))
        return 0;
    double cost = known(costs->graph_launch);
    while (++op < plan->ops + plan->op_count && op_is_in_graph(op))
        cost += known(costs->graph_node);
    return cost;
}

static double cost_of_tracing(const Plan *plan, const Op *op, const TraceCosts *costs,
                              double building) {
    if (op->unseen || op->action == DO_NOTHING || op->action == DO_CPU)
        return 0;
    if (op->node)
        return cost_of_graph(plan, op, costs);
    if (op->action == DO_BUILD_GRAPH)
        return building * op->recorded.call;
    // A profile or an earlier release has only the cost of a launch.
    if (op->action == DO_MEMSET && costs->memset > 0)
        return costs->memset;
    if (action_is_copy(op->action) && costs->copy > 0)
        return costs->copy;
    if (action_is_work(op->action))
        return known(costs->launch);
    return known(op_is_queued(op) ? costs->event : costs->call);
}

// The tracer works on both sides of the times that it takes, so its cost is in the call and in the
// gap alike. Returns the part of `cost` that would not fit.
static double shorten(Recorded *recorded, double cost) {
    double time = recorded->gap + recorded_or(recorded->call, 0);
    double left = fmax(LEAST_LEFT * time, time - cost);
    float share = time > 0 ? (float)(left / time) : 1;
    recorded->gap *= share;
    recorded->call *= share;
    return cost - (time - left);
}

static void shorten_delay(Delays *delays, Delay kind, double cost) {
    delays->of[kind] = fmax(fmin(0, delays->of[kind]), delays->of[kind] - known(cost));
}

// Tracing slows a memset on the device by more than a kernel. The gap before it loses a kernel's
// share of that, and the memset itself the rest.
static void quicken_memset(Op *op, const TraceCosts *costs) {
    double cost = fmax(0, known(costs->memset_run - costs->kernel));
    if (op->action == DO_MEMSET && !op->node)
        op->recorded.duration = (float)fmax(0, op->recorded.duration - cost);
}

static void quicken_faults(Recorded *recorded, float slowdown) {
    float faulting = recorded->faulting / slowdown;
    recorded->duration -= recorded->faulting - faulting;
    recorded->faulting = faulting;
}

// What the tracer loses to the caches, beyond the costs that were measured, a framework loses too.
static double times_as_sampled(const Trace *trace, const TraceCosts *costs, double building) {
    if (trace->recorder != BY_STREAMLAB)
        return 1;
    double own = trace->framework == PLAIN_CUDA ? 1 : TIMES_IN_A_FRAMEWORK;
    double prior = SAMPLES_OF_PRIOR * trace->tracer_sample;
    double expected = prior / own;
    double sampled = prior;
    for (int i = 0; i < trace->plan.op_count; i++) {
        expected += cost_of_tracing(&trace->plan, &trace->plan.ops[i], costs, building);
        sampled += trace->origins[i].traced - trace->origins[i].stacking;
    }
    if (prior > 0)
        own = fmax(1, sampled / expected);
    return trace->framework == PLAIN_CUDA ? own : 2 * own - 1;
}

double remove_tracing(Trace *trace, Machine *machine, const TraceCosts *costs) {
    Plan *plan = &trace->plan;
    double building = share_of_building(plan, costs);
    double times = times_as_sampled(trace, costs, building);
    double owed = 0; // by a graph's nodes, to its launch
    for (Op *op = plan->ops; op < plan->ops + plan->op_count; op++) {
        const Origin *origin = &trace->origins[op - plan->ops];
        double marking =
            origin->operators * known(costs->range) + origin->frames * known(costs->frame);
        op->recorded.gap = fmaxf(0, op->recorded.gap - origin->stacking);
        op->recorded.gap = (float)fmax(LEAST_LEFT * op->recorded.gap, op->recorded.gap - marking);
        quicken_memset(op, costs);
        quicken_faults(&op->recorded, fault_slowdowns[trace->recorder]);
        owed = shorten(&op->recorded, owed + times * cost_of_tracing(plan, op, costs, building));
        owed = op_is_in_graph(op) ? owed : 0;
    }
    shorten_delay(&machine->delays, DELAY_GAP, costs->kernel);
    shorten_delay(&machine->delays, DELAY_NODE_GAP, costs->node);
    return times;
}
