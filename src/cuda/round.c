#include "cuda/round.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "cuda/crew.h"
#include "cuda/issue.h"
#include "cuda/own_times.h"
#include "cuda/recording.h"
#include "cuda/sample.h"

#define ROUND_TIME (600 * MICROSECOND)
enum { WARM_UPS = 2 };

static bool is_cold(const Rig *rig) {
    return rig->plan->point.start == START_COLD;
}

static bool get_ready(Rig *rig, Round *round, Error *error) {
    *round = empty_round();
    if (rig->plan->thread_count > 1)
        return crew_start(rig, error);
    if (rig->plan->captured_count == 0)
        return true;
    int64_t started = now_ns();
    bool built = build_graph(rig, error);
    round->metrics.of[METRIC_BUILD] = ns_to_us(now_ns() - started);
    return built;
}

// Streams and events do part of their setting up at first use.
static bool warm_up(Rig *rig, Error *error) {
    int64_t zero = 0;
    rig->warming = true;
    bool ok = true;
    for (int i = 0; ok && !is_cold(rig) && i < WARM_UPS; i++)
        ok = take_sample(rig, &zero, error);
    rig->warming = false;
    return ok;
}

// An odd number, so that the median is a sample and has a timeline.
static bool wants_more(const Rig *rig, int count, int64_t started) {
    return count % 2 == 0 ||
           (!is_cold(rig) && count < ROUND_MOST_SAMPLES && now_ns() - started < ROUND_TIME);
}

static void *duplicate(const void *items, int count, size_t size) {
    return memcpy(allocate((size_t)count, size), items, (size_t)count * size);
}

static bool record_samples(Rig *rig, Recording *recording, Error *error) {
    int *count = &recording->round->count;
    for (int64_t started = now_ns(); wants_more(rig, *count, started); ++*count) {
        Raw *raw = &recording->raws[*count];
        if (!take_sample(rig, &raw->zero, error))
            return false;
        raw->calls = duplicate(rig->calls, rig->plan->op_count, sizeof *rig->calls);
        raw->records = duplicate(rig->records, rig->plan->record_count, sizeof *rig->records);
    }
    return own_times_collect(rig, recording->raws, *count, error);
}

bool take_round(Rig *rig, const Device *device, Round *round, Timeline *timeline, Error *error) {
    Recording recording = {rig->plan, rig->solos, device, .round = round};
    cudaStream_t join = rig_join_stream(rig);
    // A cold sample must hold the process's first launch, so its clocks are compared only after.
    bool ok = (is_cold(rig) || clocks_recall(join, &recording.before, error)) &&
              get_ready(rig, round, error) && warm_up(rig, error) &&
              record_samples(rig, &recording, error);
    crew_stop(rig->crew);
    ok = ok && clocks_compare(join, &recording.after, error);
    if (is_cold(rig))
        recording.before = recording.after;
    if (ok)
        *timeline = recording_read(&recording);
    for (int i = 0; i < ROUND_MOST_SAMPLES; i++) {
        free(recording.raws[i].calls);
        free(recording.raws[i].records);
    }
    return ok;
}

bool take_event_round(Rig *rig, Round *round, Error *error) {
    const Plan *plan = rig->plan;
    // Everything but the final wait, and the gate and its release.
    int gate = plan->point.launch == LAUNCH_GATED;
    Enclosed work = {plan->captured_count + gate, plan->op_count - 1 - gate};
    double times[ROUND_MOST_SAMPLES];
    int count = 0;
    bool ok = get_ready(rig, round, error) && warm_up(rig, error);
    for (int64_t started = now_ns(); ok && wants_more(rig, count, started); count++)
        ok = take_event_sample(rig, work, &times[count], error);
    crew_stop(rig->crew);
    if (ok)
        round->event = median(times, count);
    return ok;
}
