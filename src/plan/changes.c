#include "plan/changes.h"

#include "base/alloc.h"

void drop_dispatch(Op *op) {
    op->recorded.gap = op->recorded.own_work;
    op->recorded.dispatch = 0;
}

float drop_own_work(Op *op) {
    float time = op->recorded.own_work;
    add_own_work(op, -time);
    return time;
}

void add_own_work(Op *op, float time) {
    op->recorded.gap = fmaxf(0, op->recorded.gap + time);
    op->recorded.own_work = fmaxf(0, op->recorded.own_work + time);
}

float move_host_work(Op *from, Op *to) {
    float time = fmaxf(0, from->recorded.gap - from->recorded.dispatch);
    add_own_work(from, -time);
    add_own_work(to, time);
    return time;
}

void drop_wait(Op *op) {
    if (action_only_waits(op->action))
        drop_call(op);
    op->never_waits = true;
}

void scale_call(Op *op, double factor) {
    op->recorded.call *= (float)factor;
    if (!op_is_queued(op))
        op->recorded.tail *= (float)factor;
    else if (factor == 0) // a launch that takes no time cannot wait for the device to load its code
        op->drains = false;
}

// Staging a pageable upload is part of copying it.
void scale_work(const Plan *plan, Op *op, double factor) {
    op->recorded.duration *= (float)factor;
    op->recorded.faulting *= (float)factor;
    if (op_host_wait(plan, op) == WAITS_FOR_STAGING)
        op->recorded.tail *= (float)factor;
}

void drop_call(Op *op) {
    Op nothing = blank_op(DO_NOTHING, op->stream);
    nothing.thread = op->thread;
    nothing.origin = op->origin;
    nothing.woken_by = op->woken_by;
    nothing.recorded.gap = op->recorded.gap;
    nothing.recorded.dispatch = op->recorded.dispatch;
    nothing.recorded.own_work = op->recorded.own_work;
    *op = nothing;
}

void forget_call(Op *op) {
    op->recorded.call = op->recorded.tail = NAN;
    op->never_waits = false;
}

Op wait_for_job(const Op *beside, int job, double time) {
    Op wait = blank_op(DO_NOTHING, beside->stream);
    wait.thread = beside->thread;
    wait.origin = beside->origin;
    wait.woken_by = job;
    wait.recorded = (Recorded){.call = (float)time};
    return wait;
}

Op job_in_thread(const Op *beside, int thread, int after, double time) {
    Op job = wait_for_job(beside, after, time);
    job.action = DO_CPU;
    job.thread = thread;
    return job;
}

int add_stream_beside(Plan *plan, int stream) {
    Stream added = plan->streams[stream];
    added.kind = STREAM_NONBLOCKING;
    int last = plan->stream_count - 1;
    while (last > 0 && plan->streams[last].number == NONE)
        last--;
    added.number = plan->streams[last].number + 1;
    return plan_add_stream(plan, added);
}

void rewrite_keep(Rewrite *rewrite, int op) {
    PUSH(rewrite->order, rewrite->count, op);
}

int rewrite_add(Rewrite *rewrite, Op op) {
    Plan *plan = rewrite->plan;
    rewrite_keep(rewrite, plan->op_count);
    PUSH(plan->ops, plan->op_count, op);
    return plan->op_count - 1;
}

void rewrite_end(Rewrite *rewrite) {
    plan_rearrange(rewrite->plan, rewrite->order, rewrite->count);
    free(rewrite->order);
}
