#include "experiment/cuda/round.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiment/cuda/host_threads.h"
#include "experiment/cuda/issue.h"
#include "experiment/cuda/own.h"
#include "experiment/cuda/own_buffers.h"
#include "experiment/cuda/raw_round.h"
#include "experiment/cuda/sample.h"

#define ROUND_TIME (600 * MICROSECOND)
enum { WARM_UPS = 2 };

static bool get_ready(Resources *resources, Round *round, Error *error) {
    *round = empty_round();
    if (resources->plan->thread_count > 1)
        return host_threads_start(resources, issue_ops, error);
    if (resources->plan->captured_count == 0)
        return true;
    int64_t started = now_ns();
    bool built = build_graph(resources, error);
    round->build = ns_to_us(now_ns() - started);
    return built;
}

// Streams and events do part of their setting up at first use.
static bool warm_up(Resources *resources, Error *error) {
    int64_t zero = 0;
    resources->warming = true;
    bool ok = true;
    for (int i = 0; ok && !resources->plan->cold && i < WARM_UPS; i++)
        ok = take_sample(resources, &zero, error);
    resources->warming = false;
    return ok;
}

// An odd number, so that the median is a sample and has a timeline.
static bool wants_more(const Resources *resources, int count, int64_t started) {
    return count % 2 == 0 || (!resources->plan->cold && count < ROUND_MOST_SAMPLES &&
                              now_ns() - started < ROUND_TIME);
}

static bool record_samples(Resources *resources, RawRound *raw_round, Error *error) {
    int *count = &raw_round->round->count;
    for (int64_t started = now_ns(); wants_more(resources, *count, started); ++*count) {
        RawSample *raw = &raw_round->samples[*count];
        if (!take_sample(resources, &raw->zero, error) ||
            (plan_has_own_kernel(resources->plan) &&
             !own_buffers_read(&raw_round->round->outputs, resources_join_stream(resources),
                               error)))
            return false;
        raw->probe = resources->probe;
        raw->calls =
            duplicate(resources->calls, resources->plan->op_count, sizeof *resources->calls);
        raw->host_functions = duplicate(resources->host_functions, resources->plan->op_count,
                                        sizeof *resources->host_functions);
        raw->records = duplicate(resources->records, resources->plan->record_count,
                                 sizeof *resources->records);
    }
    return own_times_collect(resources, raw_round->samples, *count, error);
}

bool take_round(Resources *resources, const Device *device, Round *round, Timeline *timeline,
                Error *error) {
    RawRound raw_round = {resources->plan, resources->alone_times, device, .round = round};
    cudaStream_t join = resources_join_stream(resources);
    // A cold sample must hold the process's first launch, so its clocks are compared only after.
    // But that launch takes CUPTI a millisecond, which is no cost of the user's work.
    bool is_first_launch = resources->plan->cold && !plan_has_own_kernel(resources->plan);
    bool ok = (is_first_launch || clocks_recall(join, &raw_round.before, error)) &&
              get_ready(resources, round, error) && warm_up(resources, error) &&
              record_samples(resources, &raw_round, error);
    host_threads_stop(resources->threads);
    ok = ok && clocks_compare(join, &raw_round.after, error);
    if (is_first_launch)
        raw_round.before = raw_round.after;
    if (ok)
        *timeline = raw_round_read(&raw_round);
    for (int i = 0; i < ROUND_MOST_SAMPLES; i++) {
        free(raw_round.samples[i].calls);
        free(raw_round.samples[i].records);
        free(raw_round.samples[i].host_functions);
    }
    return ok;
}

bool take_event_round(Resources *resources, Round *round, Error *error) {
    const Plan *plan = resources->plan;
    // Everything but the final wait, and the gate and its release.
    int gate = plan->gated;
    Enclosed work = {plan->captured_count + gate, plan->op_count - 1 - gate};
    bool ok = get_ready(resources, round, error) && warm_up(resources, error);
    for (int64_t started = now_ns(); ok && wants_more(resources, round->count, started);) {
        double us = NAN;
        ok = take_event_sample(resources, work, &us, error);
        round_add_wall(round, us);
        round->readings[round->count - 1].probe = resources->probe;
    }
    host_threads_stop(resources->threads);
    return ok;
}
