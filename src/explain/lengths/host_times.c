// Splits the time of each call into what it costs in any case, and what it spent waiting. The
// waiting is left out, for the replay to find again.
#include "base/alloc.h"
#include "explain/lengths/derive.h"
#include "plan/blocking.h"

enum { DEEP_BACKLOG = 64 };

typedef struct {
    Trace *trace;
    const Machine *machine;
    double *free_at; // by thread: when its last call returned
    double *lead;    // by thread: the part of a graph's launch that its first node carries
    double ends[DEEP_BACKLOG]; // of the latest work
    int work_count;
} HostTimes;

// The call's time until it had issued its work. If that work then had to wait its turn, the
// recording shows only an upper bound, and `usual` serves.
static double time_to_issue(const HostTimes *host, int index, Edges edges, double usual) {
    const OpTimes *times = &host->trace->times[index];
    double delay = host->machine->delays.of[delay_after_call(&host->trace->plan.ops[index])];
    double most = fmax(0, times->start - times->called - delay);
    bool waited = last_end(host->trace, edges, false) > times->called + usual;
    return waited ? fmin(most, usual) : most;
}

static void split_blocking_call(const HostTimes *host, int index, Edges edges) {
    Op *op = &host->trace->plan.ops[index];
    const OpTimes *times = &host->trace->times[index];
    if (!op_is_queued(op)) {
        double from = fmax(times->called, last_end(host->trace, edges, true));
        op->recorded.call = op->recorded.tail = (float)fmax(0, times->returned - from);
        // The time to wake up is not spent where a fix leaves nothing to wait for.
        if (from > times->called && action_only_waits(op->action))
            op->recorded.call = fminf(op->recorded.call, (float)SLOW_CALL_US);
        return;
    }
    bool stages = op_host_wait(&host->trace->plan, op) == WAITS_FOR_STAGING;
    double issuing = time_to_issue(host, index, edges, host->machine->profile.host.launch);
    op->recorded.call = (float)fmin(issuing, times->returned - times->called);
    op->recorded.tail = (float)(times->returned - (stages ? times->start : times->end));
}

// A slow launch behind much unfinished work was waiting for room in the queue.
static bool found_the_queue_full(const HostTimes *host, int index) {
    const OpTimes *times = &host->trace->times[index];
    const Op *op = &host->trace->plan.ops[index];
    return op_is_queued(op) && !op->loads && times->returned - times->called > SLOW_CALL_US &&
           host->ends[host->work_count % DEEP_BACKLOG] > times->returned;
}

// A graph's first nodes start while its launch is still going on.
static void split_graph_launch(HostTimes *host, int index, Edges edges) {
    const Plan *plan = &host->trace->plan;
    Op *op = &plan->ops[index];
    double *lead = &host->lead[op->thread];
    if (op->action == DO_GRAPH) {
        op->recorded.call = (float)fmax(0, op->recorded.call - *lead);
        *lead = 0;
    } else if (index == 0 || !op_is_in_graph(op - 1)) {
        int launch = index;
        while (launch < plan->op_count - 1 && op_is_in_graph(&plan->ops[launch]))
            launch++;
        const OpTimes *times = &host->trace->times[launch];
        *lead = fmin(times->returned - times->called,
                     time_to_issue(host, index, edges, host->machine->profile.host.graph));
        op->recorded.call = (float)*lead;
    }
}

static void derive_call(HostTimes *host, int index, Edges edges) {
    Op *op = &host->trace->plan.ops[index];
    const OpTimes *times = host->trace->times;
    double from = op->woken_by == NONE ? host->free_at[op->thread] : times[op->woken_by].returned;
    op->recorded.gap = host->trace->origins[index].gap = (float)fmax(0, times[index].called - from);
    op->recorded.call = (float)(times[index].returned - times[index].called);
    if (op_blocks(&host->trace->plan, op))
        split_blocking_call(host, index, edges);
    else if (found_the_queue_full(host, index))
        op->recorded.call = NAN;
    if (op->node)
        split_graph_launch(host, index, edges);
    host->free_at[op->thread] = times[index].returned;
    if (op_is_queued(op) && !op_is_in_graph(op))
        host->ends[host->work_count++ % DEEP_BACKLOG] = times[index].end;
}

void derive_host_times(Trace *trace, const Machine *machine, double zero) {
    const Plan *plan = &trace->plan;
    HostTimes host = {trace, machine, NEW(double, plan->thread_count),
                      .lead = NEW(double, plan->thread_count)};
    for (int thread = 0; thread < plan->thread_count; thread++)
        host.free_at[thread] = zero;
    Order *order = order_new(plan);
    for (int i = 0; i < plan->op_count; i++)
        derive_call(&host, i, order_issue(order, i));
    order_free(order);
    free(host.free_at);
    free(host.lead);
}
