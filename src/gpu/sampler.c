#include "gpu/sampler.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "gpu/trial.h"

// A point of the batch, and the trials that it is compared with.
typedef struct {
    Trial *serial;
    Trial *plain; // for a graph: the same work through streams
    bool delivered;
} Comparison;

typedef struct {
    Child *child;
    const Batch *batch;
    Trial *trials; // the batch's points first, then those that only serve comparisons
    int trial_count;
    Comparison *comparisons;
    unsigned shuffle_seed;
    int pass;
} Sampler;

static bool ask(Child *child, Trial *trial, Question question, Reply *reply, Timeline *timeline) {
    Request request = {question, child->device, trial->point, trial->solos};
    child_ask(child, &request, reply, timeline);
    if (reply->status != STATUS_OK) {
        trial->status = reply->status;
        trial->note = reply->error;
    }
    return reply->status == STATUS_OK;
}

static void take_solos(Child *child, Trial *trial) {
    Reply reply;
    Timeline none;
    if (ask(child, trial, ASK_SOLOS, &reply, &none))
        trial->solos = reply.solos;
    timeline_free(&none);
}

static void take_round(Child *child, Trial *trial, bool with_events) {
    Reply reply;
    Timeline timeline;
    int64_t started = now_ns();
    if (ask(child, trial, ASK_ROUND, &reply, &timeline))
        trial_add_round(trial, &reply.round, &timeline);
    trial->spent_ns += now_ns() - started;
    timeline_free(&timeline);
    if (!with_events || trial->event_rounds == EVENT_ROUNDS || trial_is_broken(trial))
        return;
    if (ask(child, trial, ASK_EVENTS, &reply, &timeline))
        trial->events[trial->event_rounds++] = reply.round.event;
    timeline_free(&timeline);
}

// The trial for the same work launched another way, made if the batch has none.
static Trial *relative_of(Sampler *sampler, const Trial *trial, Launch launch) {
    Point point = trial->point;
    point.launch = launch;
    for (int i = 0; i < sampler->trial_count; i++)
        if (point_differences(&sampler->trials[i].point, &point) == 0)
            return &sampler->trials[i];
    Trial *relative = &sampler->trials[sampler->trial_count++];
    *relative = (Trial){.point = point, .solos = trial->solos, .status = trial->status};
    return relative;
}

static void set_up_trials(Sampler *sampler) {
    const Batch *batch = sampler->batch;
    for (int i = 0; i < batch->count && !interrupted(); i++) {
        sampler->trials[sampler->trial_count].point = batch->points[i];
        take_solos(sampler->child, &sampler->trials[sampler->trial_count++]);
    }
    for (int i = 0; i < batch->count && !batch->wall_only && !interrupted(); i++) {
        const Trial *trial = &sampler->trials[i];
        sampler->comparisons[i].serial = relative_of(sampler, trial, LAUNCH_SERIAL);
        if (trial->point.launch == LAUNCH_GRAPH)
            sampler->comparisons[i].plain = relative_of(sampler, trial, LAUNCH_STREAMS);
    }
}

static bool can_be_compared(Trial *other) {
    return !other || trial_can_be_baseline(other);
}

// Once it can serve, a baseline joins every other pass, for as long as a point needs it.
static bool needs_round(Sampler *sampler, int index) {
    Trial *trial = &sampler->trials[index];
    if (index < sampler->batch->count)
        return !trial_has_enough(trial);
    bool resting = sampler->pass % 2 || trial->spent_ns >= trial->point.max_time / 4 ||
                   trial_has_enough(trial);
    if (trial_is_broken(trial) || (trial_can_be_baseline(trial) && resting))
        return false;
    for (int i = 0; i < sampler->batch->count; i++) {
        const Comparison *comparison = &sampler->comparisons[i];
        if (!comparison->delivered && (comparison->serial == trial || comparison->plain == trial))
            return true;
    }
    return false;
}

// In a new order each time, so that no point always follows the same other.
static void take_one_round_each(Sampler *sampler) {
    int *order = NEW(int, sampler->trial_count);
    for (int i = 0; i < sampler->trial_count; i++) {
        int place = rand_r(&sampler->shuffle_seed) % (i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    for (int i = 0; i < sampler->trial_count && !interrupted(); i++)
        if (needs_round(sampler, order[i]))
            take_round(sampler->child, &sampler->trials[order[i]],
                       order[i] < sampler->batch->count && !sampler->batch->wall_only);
    free(order);
}

static double first_kernel_alone(const Trial *trial) {
    Steps steps = point_steps(&trial->point);
    for (int i = 0; i < steps.count; i++)
        if (steps.at[i].action == DO_KERNEL)
            return trial->solos.steps[i].alone;
    return NAN;
}

static Outcome outcome_of(Trial *trial, const Comparison *comparison) {
    Outcome outcome = {trial->status, trial->note, trial_figures(trial), trial->samples,
                       &trial->typical};
    if (trial_is_broken(trial))
        return outcome;
    Figures *figures = &outcome.figures;
    outcome.status = trial_is_settled(trial) ? STATUS_OK : STATUS_UNSETTLED;
    figures->kernel = first_kernel_alone(trial);
    if (comparison->serial)
        figures->serial = trial_wall(comparison->serial);
    if (comparison->serial && trial_is_broken(comparison->serial))
        error_set(&outcome.note, "no serial baseline: %.900s", comparison->serial->note.text);
    double saved = comparison->plain ? trial_wall(comparison->plain) - figures->wall.median : 0;
    if (saved > 0)
        figures->repay = ceil(figures->build / saved);
    return outcome;
}

static bool deliver_finished(Sampler *sampler, int *left, Error *error) {
    const Batch *batch = sampler->batch;
    for (int i = 0; i < batch->count; i++) {
        Comparison *comparison = &sampler->comparisons[i];
        Trial *trial = &sampler->trials[i];
        bool comparable = can_be_compared(comparison->serial) && can_be_compared(comparison->plain);
        if (comparison->delivered || !trial_has_enough(trial) ||
            !(comparable || trial_is_broken(trial)))
            continue;
        Outcome outcome = outcome_of(trial, comparison);
        if (!batch->deliver(batch->context, i, &outcome, error))
            return false;
        comparison->delivered = true;
        --*left;
    }
    return true;
}

bool sample_together(Child *child, const Batch *batch, Error *error) {
    Sampler sampler = {.child = child,
                       .batch = batch,
                       .trials = NEW(Trial, 3 * batch->count),
                       .comparisons = NEW(Comparison, batch->count)};
    set_up_trials(&sampler);
    bool ok = true;
    for (int left = batch->count; ok && left > 0; sampler.pass++) {
        take_one_round_each(&sampler);
        ok = interrupted() ? FAIL(error, "interrupted") : deliver_finished(&sampler, &left, error);
    }
    for (int i = 0; i < sampler.trial_count; i++)
        trial_free(&sampler.trials[i]);
    free(sampler.trials);
    free(sampler.comparisons);
    return ok;
}
