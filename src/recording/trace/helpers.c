// A library's thread does work for the user's, which waits for it meanwhile. That work belongs
// under the line that waits.
#include <sys/param.h>

#include "base/alloc.h"
#include "base/lookup.h"
#include "plan/thresholds.h"
#include "recording/trace/samples.h"

enum { DEEPEST = 512 }; // of a helper's frames

// How many more of a thread's samples have a stack than have none.
static int excess_of_stacks(ThreadSamples samples) {
    int excess = 0;
    for (int i = 0; i < samples.count; i++)
        excess += samples.at[i].stack != NONE ? 1 : -1;
    return excess;
}

static bool awaits_job(const Sample *sample) {
    return sample->stack == NONE && sample->state == STATE_LOCK;
}

static bool ever_awaits_job(ThreadSamples samples) {
    for (int i = 0; i < samples.count; i++)
        if (awaits_job(&samples.at[i]))
            return true;
    return false;
}

// PyTorch's backward pass has Python frames only in a hook, and so gives few samples or none. An
// earlier release gave its calls no stacks. Free the list.
static bool *find_backward_threads(const Trace *trace, const Samples *samples) {
    bool *found = NEW(bool, trace->plan.thread_count);
    bool *has_sites = NEW(bool, trace->plan.thread_count);
    for (int i = 0; i < trace->plan.op_count; i++) {
        int site = trace->origins[i].site;
        has_sites[trace->plan.ops[i].thread] |= site != NONE;
        found[trace->plan.ops[i].thread] |=
            site != NONE && is_backward_operator(&trace->sites[site]);
    }
    for (int i = 0; i < trace->plan.thread_count; i++)
        found[i] |= !has_sites[i] && samples->of[i].count == 0;
    free(has_sites);
    return found;
}

// A helper's master is the thread of its process whose samples most often have a stack.
void find_helpers(const Trace *trace, Samples *samples) {
    bool *is_backward = find_backward_threads(trace, samples);
    int *weights = NEW(int, samples->thread_count);
    for (int i = 0; i < samples->thread_count; i++)
        weights[i] =
            i < trace->plan.thread_count && is_backward[i] ? -1 : excess_of_stacks(samples->of[i]);
    for (int i = 0; i < trace->plan.thread_count; i++) {
        ThreadSamples *helper = &samples->of[i];
        bool awaits_jobs = weights[i] < 0 && ever_awaits_job(*helper);
        if (!awaits_jobs && !is_backward[i])
            continue;
        for (int other = 0; other < samples->thread_count; other++)
            if (samples->of[other].process == helper->process &&
                weights[other] > (helper->master == NONE ? 0 : weights[helper->master]))
                helper->master = other;
    }
    free(weights);
    free(is_backward);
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

// What a master's samples show around the helper's calls that follow one call of its own.
typedef struct {
    int excess; // of the samples that find it waiting, over the others
    int stack;  // at which it waits
} Habit;

typedef struct {
    Trace *trace;
    const Samples *samples;
    Ids occasions; // the site of the master's latest call, and whether the helper downloads
    Habit *habits; // by occasion
    Lookup grafts; // by a stack and a site that is put beneath it: the new site
} Hanger;

// NULL unless the master was sampled at about this time.
static const Sample *masters_sample(const Samples *samples, int helper, double time) {
    const Sample *sample = nearest(samples->of[samples->of[helper].master], time);
    return sample && fabs(sample->time - time) < LONGEST_WAKING_US ? sample : NULL;
}

static bool shows_a_wait(const Sample *sample) {
    return sample && sample->state == STATE_LOCK && sample->stack != NONE;
}

// Gives each helper's operation its occasion, or NONE. Free the list.
static int *learn_habits(Hanger *hanger) {
    const Trace *trace = hanger->trace;
    int *occasions = list_of_none(trace->plan.op_count);
    int *last_site = list_of_none(hanger->samples->thread_count);
    for (int i = 0; i < trace->plan.op_count; i++) {
        const Op *op = &trace->plan.ops[i];
        int master = hanger->samples->of[op->thread].master;
        last_site[op->thread] = trace->origins[i].site;
        if (master == NONE || last_site[master] == NONE)
            continue;
        int known = hanger->occasions.count;
        occasions[i] = ids_add(&hanger->occasions,
                               key_of_pair((uint32_t)last_site[master], op->action == DO_D2H));
        if (occasions[i] == known)
            PUSH(hanger->habits, known, ((Habit){.stack = NONE}));
        Habit *habit = &hanger->habits[occasions[i]];
        const Sample *sample = masters_sample(hanger->samples, op->thread, trace->times[i].called);
        if (sample)
            habit->excess += shows_a_wait(sample) ? 1 : -1;
        if (shows_a_wait(sample))
            habit->stack = sample->stack;
    }
    free(last_site);
    return occasions;
}

// The stack `own` as it would be if `base` had called its outermost frame.
// NOLINTNEXTLINE(misc-no-recursion): the depth bounds it
static int beneath(Hanger *hanger, int base, int own, int depth) {
    Trace *trace = hanger->trace;
    if (own == NONE || base == NONE || depth == DEEPEST)
        return base == NONE ? own : base;
    uint64_t key = key_of_pair((uint32_t)base, (uint32_t)own);
    int graft = lookup_find(&hanger->grafts, key);
    if (graft != NONE)
        return graft;
    Site site = trace->sites[own];
    site.caller = beneath(hanger, base, site.caller - 1, depth + 1) + 1;
    lookup_set(&hanger->grafts, key, trace->site_count);
    PUSH(trace->sites, trace->site_count, site);
    return trace->site_count - 1;
}

// A job can be over between two samples. The master then waits where it usually does.
static void hang_calls(Hanger *hanger) {
    Trace *trace = hanger->trace;
    int *occasions = learn_habits(hanger);
    for (int i = 0; i < trace->plan.op_count; i++) {
        int thread = trace->plan.ops[i].thread;
        if (hanger->samples->of[thread].master == NONE)
            continue;
        const Sample *sample = masters_sample(hanger->samples, thread, trace->times[i].called);
        Habit habit = occasions[i] == NONE ? (Habit){0} : hanger->habits[occasions[i]];
        int base = shows_a_wait(sample) ? sample->stack : habit.excess > 0 ? habit.stack : NONE;
        trace->origins[i].site = beneath(hanger, base, trace->origins[i].site, 0);
    }
    free(occasions);
}

// A master that makes calls has slices, which say more than a sample and stand in for it later.
static void hang_samples(Hanger *hanger, ThreadSamples helper) {
    bool master_calls = helper.master < hanger->trace->plan.thread_count;
    for (Sample *own = helper.at; own < helper.at + helper.count; own++) {
        const Sample *other = nearest(hanger->samples->of[helper.master], own->time);
        if (own->stack != NONE && shows_a_wait(other))
            own->stack = beneath(hanger, other->stack, own->stack, 0);
        else if (other && !master_calls && awaits_job(own))
            *own = (Sample){own->time, other->stack, other->state, other->gil};
    }
}

void hang_helpers(Trace *trace, Samples *samples) {
    Hanger hanger = {.trace = trace, .samples = samples, .habits = NEW(Habit, 1)};
    hang_calls(&hanger);
    for (int thread = 0; thread < samples->thread_count; thread++)
        if (samples->of[thread].master != NONE)
            hang_samples(&hanger, samples->of[thread]);
    ids_free(&hanger.occasions);
    free(hanger.habits);
    lookup_free(&hanger.grafts);
}
