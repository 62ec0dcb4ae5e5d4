#include "explain/ranks/job.h"

#include "base/alloc.h"

static void open_rank(Job *job, int rank) {
    const Trace *whole = &job->whole->trace;
    Baseline *own = &job->ranks[rank];
    *own = *job->whole;
    own->job = job;
    own->first_op = whole->ranks.at[rank].first;
    own->trace = trace_of_rank(whole, rank);
    Plan *plan = &own->trace.plan;
    for (int i = 0; i < plan->op_count; i++)
        plan->ops[i].origin = i;
    own->passes = find_passes(&own->trace, own->window);
    note_repeats(&own->trace, &own->passes);
    for (int i = 0; i < plan->op_count; i++)
        whole->plan.ops[whole->ranks.at[rank].first + i].seen = plan->ops[i].seen;
    replay_baseline(own);
    own->traced = own->time * job->whole->traced / job->whole->time;
}

void job_open(Job *job, const Baseline *whole) {
    int count = whole->trace.ranks.count;
    *job = (Job){.whole = whole,
                 .ranks = NEW(Baseline, count),
                 .on_path = NEW(double, count),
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
}
