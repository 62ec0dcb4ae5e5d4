// Each piece of work started a little after whatever it last waited for. The means of those short
// delays, by their kind, are what the replay uses. A long one is not a delay but a wait for a
// reason, which the replay has to find for itself.
#include "explain/lengths/derive.h"
#include "plan/blocking.h"
#include "plan/thresholds.h"

enum { ROUNDS = 2 };

typedef struct {
    Delay kind;
    double from;
} Reason;

static Reason last_reason(const Trace *trace, const Delays *delays, int index, Edges edges) {
    const Op *op = &trace->plan.ops[index];
    const OpTimes *times = &trace->times[index];
    Reason last = {delay_after_call(op), times->returned};
    // Where a call outlasts the start of its work, nothing shows when that work was issued.
    if (op->node || op_blocks(&trace->plan, op))
        last =
            (Reason){DELAY_NONE, times->called + (op->node ? LONGEST_DELAY_US : QUICKEST_CALL_US)};
    for (const Edge *edge = edges.at; edge < edges.at + edges.count; edge++) {
        Reason reason = {delay_on_edge(&trace->plan, op, edges, *edge),
                         trace->times[edge->earlier].end};
        if (edge->kind != EDGE_HOST_WAIT &&
            reason.from + delays->of[reason.kind] > last.from + delays->of[last.kind])
            last = reason;
    }
    return last;
}

static void fit_once(const Trace *trace, Delays *delays) {
    const Plan *plan = &trace->plan;
    double sums[DELAY_COUNT] = {0};
    int counts[DELAY_COUNT] = {0};
    Order *order = order_new(plan);
    for (int i = 0; i < plan->op_count; i++) {
        Edges edges = order_issue(order, i);
        if (!action_occupies_stream(plan->ops[i].action) ||
            (plan->ops[i].unseen && trace->times[i].start == trace->times[i].called))
            continue;
        Reason reason = last_reason(trace, delays, i, edges);
        double delay = trace->times[i].start - reason.from;
        bool wakes =
            reason.kind == DELAY_TO_HOST_FUNCTION || reason.kind == DELAY_FROM_HOST_FUNCTION;
        if (fabs(delay) > (wakes ? LONGEST_WAKE_US : LONGEST_DELAY_US))
            continue;
        sums[reason.kind] += delay;
        counts[reason.kind]++;
    }
    order_free(order);
    for (Delay kind = 0; kind < DELAY_NONE; kind++)
        delays->of[kind] = counts[kind] > 0 ? sums[kind] / counts[kind] : delays->of[kind];
}

// Which reason came last depends on the delays, so a second round starts from the first one's.
void derive_delays(const Trace *trace, Machine *machine) {
    for (int round = 0; round < ROUNDS; round++)
        fit_once(trace, &machine->delays);
}
