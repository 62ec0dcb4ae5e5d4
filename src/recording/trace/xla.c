// XLA makes no call that waits for a download. One of its threads queues the copy and a few host
// functions, and those wake the thread that asked for the value. Where nothing is launched in the
// meantime, the last of those calls stands for that wait.
#include "recording/trace/builder.h"

enum { MOST_LOOKED_AHEAD = 16 };

// The last host function of the calls that follow a download at once, or NONE.
static int last_callback(const Trace *trace, int download) {
    const Op *ops = trace->plan.ops;
    int found = NONE;
    double free_at = trace->times[download].returned;
    for (int i = download + 1; i < trace->plan.op_count && i < download + MOST_LOOKED_AHEAD; i++) {
        bool is_own = ops[i].thread == ops[download].thread;
        if (action_is_work(ops[i].action))
            return trace->times[i].called < trace->times[download].end ? NONE : found;
        if (is_own && trace->times[i].called - free_at > SHORTEST_SLEEP_US)
            break;
        free_at = is_own ? trace->times[i].returned : free_at;
        found = is_own && ops[i].action == DO_HOST_FUNCTION ? i : found;
    }
    return found;
}

static void stand_for_wait(Trace *trace, int download, int wait) {
    Op *ops = trace->plan.ops;
    for (int i = download + 1; i <= wait; i++) {
        if (ops[i].thread != ops[download].thread)
            continue;
        ops[i].action = i == wait ? DO_SYNC : DO_CALL;
        ops[i].stream = ops[download].stream;
        ops[i].slot = NONE;
    }
    trace->times[wait].returned = fmax(trace->times[wait].returned, trace->times[download].end);
}

void find_waits_of_xla(Trace *trace) {
    Op *ops = trace->plan.ops;
    int launcher = NONE; // the thread that launches the kernels is taken to have asked
    int wait = NONE;
    for (int i = 0; i < trace->plan.op_count && trace->framework == JAX; i++) {
        if (ops[i].thread == launcher && wait != NONE && i > wait) {
            if (ops[wait].thread != launcher &&
                trace->times[wait].returned <= trace->times[i].called)
                ops[i].woken_by = wait;
            wait = NONE;
        }
        if (ops[i].action == DO_KERNEL)
            launcher = ops[i].thread;
        if (ops[i].action == DO_D2H && (wait = last_callback(trace, i)) != NONE)
            stand_for_wait(trace, i, wait);
    }
}
