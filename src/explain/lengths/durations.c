// How long each piece of work would have taken with the device to itself. What ran side by side
// shared the SMs or an engine, and the model's own arithmetic says how.
#include "base/alloc.h"
#include "explain/lengths/derive.h"
#include "model/shares.h"
#include "plan/blocking.h"
#include "plan/thresholds.h"

// Its clocks run only while it is busy.
typedef struct {
    int running;
    double served;  // the time that each operation on it has had
    double crossed; // the time for which it shared the link
} EngineClocks;

typedef struct {
    Trace *trace;
    Shares shares;
    EngineClocks engines[ENGINE_COUNT];
    double now;
    EngineClocks *at_start; // by operation
} Sweep;

static void advance(Sweep *sweep, double now) {
    bool crossing =
        sweep->engines[ENGINE_UP].running > 0 && sweep->engines[ENGINE_DOWN].running > 0;
    for (EngineClocks *engine = sweep->engines; engine < sweep->engines + ENGINE_COUNT; engine++)
        if (engine->running > 0) {
            engine->served += (now - sweep->now) / engine->running;
            engine->crossed += crossing ? now - sweep->now : 0;
        }
    sweep->now = now;
}

static void take_engine_edge(Sweep *sweep, WorkEdge edge, EngineClocks *engine) {
    Op *op = &sweep->trace->plan.ops[edge.op];
    EngineClocks *at_start = &sweep->at_start[edge.op];
    engine->running += edge.starts ? 1 : -1;
    if (edge.starts) {
        *at_start = *engine;
        return;
    }
    op->crossed = engine->crossed - at_start->crossed > CROSSED * op->recorded.duration;
    op->recorded.duration = (float)(engine->served - at_start->served);
}

static void take_kernel_edge(Sweep *sweep, WorkEdge edge) {
    Plan *plan = &sweep->trace->plan;
    if (edge.starts) {
        if (sweep->shares.count < MOST_SHARED)
            shares_add(&sweep->shares, plan, edge.op, 0, edge.time);
        return;
    }
    int place = 0;
    while (place < sweep->shares.count && sweep->shares.at[place].op != edge.op)
        place++;
    if (place < sweep->shares.count)
        plan->ops[edge.op].recorded.duration =
            (float)-shares_remove(&sweep->shares, place, edge.time).left;
}

static void sweep_device(Trace *trace, const Device *facts, int device) {
    Sweep sweep = {trace, {.device = facts}, .at_start = NEW(EngineClocks, trace->plan.op_count)};
    int count = 0;
    WorkEdge *edges = work_edges(trace, device, &count);
    for (const WorkEdge *edge = edges; edge < edges + count; edge++) {
        const Op *op = &trace->plan.ops[edge->op];
        int engine = op_engine(&trace->plan, op, facts);
        advance(&sweep, edge->time);
        if (op->action == DO_KERNEL)
            take_kernel_edge(&sweep, *edge);
        else if (engine != NONE)
            take_engine_edge(&sweep, *edge, &sweep.engines[engine]);
    }
    free(edges);
    free(sweep.at_start);
    shares_free(&sweep.shares);
}

// What is left of a collective once its last rank has come is the time that it moves data.
static void take_out_waiting(Trace *trace) {
    Plan *plan = &trace->plan;
    double *last = NEW(double, plan->collective_count);
    for (int i = 0; i < plan->collective_count; i++)
        last[i] = -INFINITY;
    for (int i = 0; i < plan->op_count; i++)
        if (op_collective(plan, &plan->ops[i]) != NONE)
            last[plan->ops[i].slot] = fmax(last[plan->ops[i].slot], trace->times[i].start);
    for (int i = 0; i < plan->op_count; i++) {
        Op *op = &plan->ops[i];
        if (op_collective(plan, op) != NONE && !op->leaves_early)
            op->recorded.duration = (float)fmax(0, trace->times[i].end - last[op->slot]);
    }
    free(last);
}

void derive_durations(Trace *trace, const Device *device) {
    Plan *plan = &trace->plan;
    for (int i = 0; i < plan->op_count; i++)
        if (op_is_queued(&plan->ops[i]))
            plan->ops[i].recorded.duration = (float)(trace->times[i].end - trace->times[i].start);
    for (int i = 0; i < plan->device_count; i++)
        sweep_device(trace, device, i);
    take_out_waiting(trace);
    for (int i = 0; i < plan->op_count && trace->page_fault_count > 0; i++) {
        Recorded *recorded = &plan->ops[i].recorded;
        Interval run = {trace->times[i].start, trace->times[i].end};
        if (plan->ops[i].action == DO_KERNEL && interval_length(run) > 0)
            recorded->faulting =
                (float)(recorded->duration *
                        intervals_within(trace->page_faults, trace->page_fault_count, run) /
                        interval_length(run));
    }
}
