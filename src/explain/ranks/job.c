#include "explain/ranks/job.h"

#include <string.h>

#include "base/alloc.h"
#include "explain/fixes/steps.h"
#include "recording/rank.h"

static double replayed_deviation(const Baseline *own, const OpTimes *times) {
    Passes replayed = own->passes;
    replayed.bounds = pass_boundaries(&own->passes, &own->trace.plan, times, 0);
    double deviation = deviation_of_passes(&replayed);
    free(replayed.bounds);
    return deviation;
}

static void open_rank(Job *job, int rank) {
    const Trace *whole = &job->whole->trace;
    Baseline *own = &job->ranks[rank];
    *own = *job->whole;
    own->job = job;
    own->trace = trace_of_rank(whole, rank);
    Plan *plan = &own->trace.plan;
    for (int i = 0; i < plan->op_count; i++)
        plan->ops[i].origin = i;
    own->passes = find_passes(&own->trace, own->window);
    note_repeats(&own->trace, &own->passes);
    for (int i = 0; i < plan->op_count; i++)
        whole->plan.ops[whole->ranks.at[rank].first + i].seen = plan->ops[i].seen;
    OpTimes *times = NULL;
    own->path = critical_legs(plan, &own->machine, &times);
    own->time = own->path.end;
    job->unevenness[rank] = times ? replayed_deviation(own, times) : NAN;
    free(times);
    own->traced = own->time * job->whole->traced / job->whole->time;
}

void job_open(Job *job, const Baseline *whole) {
    int count = whole->trace.ranks.count;
    *job = (Job){.whole = whole,
                 .ranks = NEW(Baseline, count),
                 .on_path = NEW(double, count),
                 .unevenness = NEW(double, count),
                 .count = count};
    for (int i = 0; i < whole->path.count; i++)
        job->on_path[rank_at(&whole->trace, whole->path.at[i].op)] += whole->path.at[i].time;
    for (int i = 0; i < count; i++) {
        open_rank(job, i);
        job->lead = job->on_path[i] > job->on_path[job->lead] ? i : job->lead;
    }
}

void job_close(Job *job) {
    for (int i = 0; i < job->count; i++) {
        plan_free(&job->ranks[i].trace.plan);
        baseline_free(&job->ranks[i]);
    }
    free(job->ranks);
    free(job->on_path);
    free(job->unevenness);
}

// A fix that sets a variable sets it for all.
double job_time_with(const Job *job, const Step *steps, int count, const bool *chosen) {
    const Plan *whole = &job->whole->trace.plan;
    Plan joint = plan_slice(whole, 0, 0);
    bool applies = false;
    for (int i = 0; i < job->count; i++) {
        Excerpt excerpt = whole_excerpt(&job->ranks[i]);
        uint64_t made = 0;
        Plan own = plan_with(&excerpt, steps, !chosen || chosen[i] ? count : 0, &made);
        plan_append(&joint, whole, &own);
        joint.startup = made ? own.startup : joint.startup;
        applies |= made != 0;
        plan_free(&own);
    }
    double time = applies ? replay(&joint, &job->whole->machine) : NAN;
    plan_free(&joint);
    return time;
}

static double job_saving(const Job *job, const Step *steps, int count, const bool *chosen) {
    return count > 0 ? fmax(0, job->whole->time - job_time_with(job, steps, count, chosen)) : 0;
}

void price_for_job(const Job *job, Trials *trials) {
    double least = fmax(WORTH_NAMING * job->whole->time, job->whole->error);
    double together = job_saving(job, trials->steps, trials->count, NULL);
    for (int i = 0; i < trials->count; i++)
        trials->best[trials->steps[i].fix] = fmin(together, trials->best[trials->steps[i].fix]);
    if (together < least)
        trials->count = 0;
    for (int i = trials->count - 1; i >= 0; i--) {
        Step *step = &trials->steps[i];
        step->alone = trials->count == 1 ? together : job_saving(job, step, 1, NULL);
        if (step->alone >= least)
            continue;
        Trials *fewer = duplicate(trials, 1, sizeof *trials);
        drop_step(fewer, i);
        double without = job_saving(job, fewer->steps, fewer->count, NULL);
        if (without > together - HARMLESS * job->whole->time) {
            trials->best[step->fix] = step->alone;
            drop_step(trials, i);
            together = without;
        }
        free(fewer);
    }
}

// A rank that by itself takes longer than the mended job must be mended. If those alone win nearly
// as much, no other need be.
Label ranks_in_need(const Job *job, const Step *steps, int count) {
    double saving = job_saving(job, steps, count, NULL);
    bool chosen[MOST_RANKS];
    int numbers[MOST_RANKS];
    int needy = 0;
    for (int i = 0; i < job->count; i++) {
        chosen[i] = job->ranks[i].time > (1 + RUN_TO_RUN) * (job->whole->time - saving);
        if (chosen[i])
            numbers[needy++] = job->whole->trace.ranks.at[i].number;
    }
    bool are_enough = needy > 0 && needy < job->count &&
                      job_saving(job, steps, count, chosen) >= (1 - 2 * RUN_TO_RUN) * saving;
    return are_enough ? ranks_text(numbers, needy) : label("every rank");
}
