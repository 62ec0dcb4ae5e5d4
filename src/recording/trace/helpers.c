#include <sys/param.h>

#include "base/alloc.h"
#include "recording/trace/samples.h"

#define NEARBY_US 2000.0   // a sample says nothing of a time that is further from it
#define SAME_WAIT_US 200.0 // and one that is further from a call may show another wait

// How many more of its samples are so than are not.
static int majority(ThreadSamples samples, bool (*is_so)(const Sample *sample)) {
    int excess = 0;
    for (int i = 0; i < samples.count; i++)
        excess += is_so(&samples.at[i]) ? 1 : -1;
    return excess;
}

static bool has_stack(const Sample *sample) {
    return sample->stack != NONE;
}

static bool awaits_job(const Sample *sample) {
    return sample->stack == NONE && sample->state == STATE_LOCK;
}

// A Python thread with no frames gives no samples, and its calls have no stacks. That is how
// PyTorch's backward pass runs. Free the list.
static bool *find_frameless(const Trace *trace, const Samples *samples) {
    bool *is_frameless = NEW(bool, trace->plan.thread_count);
    for (int i = 0; i < trace->plan.thread_count; i++)
        is_frameless[i] = samples->of[i].count == 0;
    for (int i = 0; i < trace->plan.op_count; i++)
        is_frameless[trace->plan.ops[i].thread] &= trace->origins[i].site == NONE;
    return is_frameless;
}

void find_helpers(const Trace *trace, Samples *samples) {
    bool *is_frameless = find_frameless(trace, samples);
    int *weights = NEW(int, samples->thread_count);
    for (int i = 0; i < samples->thread_count; i++)
        weights[i] = majority(samples->of[i], has_stack);
    for (int i = 0; i < trace->plan.thread_count; i++) {
        ThreadSamples *helper = &samples->of[i];
        bool awaits_jobs = majority(*helper, awaits_job) + helper->count > 0 && weights[i] < 0;
        if (!awaits_jobs && !is_frameless[i])
            continue;
        for (int other = 0; other < samples->thread_count; other++)
            if (samples->of[other].process == helper->process &&
                weights[other] > (helper->master == NONE ? 0 : weights[helper->master]))
                helper->master = other;
    }
    free(weights);
    free(is_frameless);
}

// NULL if there is none near.
static const Sample *nearest(ThreadSamples samples, double time) {
    int next = first_sample_from(samples, time);
    const Sample *best = NULL;
    for (int i = MAX(0, next - 1); i <= next && i < samples.count; i++)
        if (fabs(samples.at[i].time - time) < (best ? fabs(best->time - time) : NEARBY_US))
            best = &samples.at[i];
    return best;
}

// A master that has handed a job over may have gone on. It waits for a download, though, and for
// all of a job if it makes calls itself until then.
static void lend_stacks(Trace *trace, const Samples *samples) {
    const Plan *plan = &trace->plan;
    int *lent = list_of_none(plan->thread_count);
    bool *is_awaited = NEW(bool, plan->thread_count);
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        int master = samples->of[op->thread].master;
        if (op->woken_by != NONE) {
            is_awaited[op->thread] = plan->ops[op->woken_by].thread == master;
            lent[op->thread] = NONE;
        }
        if (master == NONE || trace->origins[i].site != NONE ||
            !(is_awaited[op->thread] || op->action == DO_D2H))
            continue;
        const Sample *sample = nearest(samples->of[master], trace->times[i].called);
        if (sample && sample->state == STATE_LOCK &&
            fabs(sample->time - trace->times[i].called) < SAME_WAIT_US)
            lent[op->thread] = sample->stack;
        trace->origins[i].site = lent[op->thread];
    }
    free(lent);
    free(is_awaited);
}

// A master that makes calls has stints, which say more than a sample and stand in for it later.
void lend_to_helpers(Trace *trace, Samples *samples) {
    lend_stacks(trace, samples);
    for (ThreadSamples *helper = samples->of; helper < samples->of + samples->thread_count;
         helper++)
        for (int i = 0; i < helper->count && helper->master >= trace->plan.thread_count; i++) {
            Sample *own = &helper->at[i];
            const Sample *other =
                awaits_job(own) ? nearest(samples->of[helper->master], own->time) : NULL;
            if (other)
                *own = (Sample){.time = own->time, .stack = other->stack, .state = other->state};
        }
}
