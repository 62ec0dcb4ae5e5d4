#include "gpu/sampler.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "config/rules.h"
#include "gpu/trial.h"

// A point of the batch, and the trials that it is compared with.
typedef struct {
    Trial *references[REFERENCE_COUNT]; // NULL where it has none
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
    Timeline none = {0};
    if (kind_rules[trial->point.kind].planned && ask(child, trial, ASK_SOLOS, &reply, &none))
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
    if (!with_events || trial->point.kind != KIND_FANOUT || trial->event_rounds == EVENT_ROUNDS ||
        trial_is_broken(trial))
        return;
    if (ask(child, trial, ASK_EVENTS, &reply, &timeline))
        trial->events[trial->event_rounds++] = reply.round.event;
    timeline_free(&timeline);
}

static Trial *add_trial(Sampler *sampler, const Point *point) {
    Trial *trial = &sampler->trials[sampler->trial_count++];
    trial->point = *point;
    take_solos(sampler->child, trial);
    return trial;
}

// Made if the batch has none.
static Trial *reference_of(Sampler *sampler, const Trial *trial, Reference reference) {
    Point point;
    if (trial_is_broken(trial) || !reference_point(&trial->point, reference, &point))
        return NULL;
    for (int i = 0; i < sampler->trial_count; i++)
        if (!(point_differences(&sampler->trials[i].point, &point) & ~idle_keys(&point)))
            return &sampler->trials[i];
    return add_trial(sampler, &point);
}

static void set_up_trials(Sampler *sampler) {
    const Batch *batch = sampler->batch;
    for (int i = 0; i < batch->count && !interrupted(); i++)
        add_trial(sampler, &batch->points[i]);
    for (int i = 0; i < batch->count && !batch->wall_only && !interrupted(); i++)
        for (Reference reference = 0; reference < REFERENCE_COUNT; reference++)
            sampler->comparisons[i].references[reference] =
                reference_of(sampler, &sampler->trials[i], reference);
}

static bool can_be_compared(const Comparison *comparison) {
    for (Reference reference = 0; reference < REFERENCE_COUNT; reference++)
        if (comparison->references[reference] &&
            !trial_can_be_baseline(comparison->references[reference]))
            return false;
    return true;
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
        for (Reference reference = 0; reference < REFERENCE_COUNT; reference++)
            if (!comparison->delivered && comparison->references[reference] == trial)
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
    figures->kernel = kind_rules[trial->point.kind].planned ? first_kernel_alone(trial) : NAN;
    double walls[REFERENCE_COUNT];
    for (Reference reference = 0; reference < REFERENCE_COUNT; reference++) {
        Trial *other = comparison->references[reference];
        walls[reference] = other ? trial_wall(other) : NAN;
        if (other && trial_is_broken(other))
            error_set(&outcome.note, "no baseline: %.900s", other->note.text);
    }
    figures_compare(figures, walls);
    return outcome;
}

static bool deliver_finished(Sampler *sampler, int *left, Error *error) {
    const Batch *batch = sampler->batch;
    for (int i = 0; i < batch->count; i++) {
        Comparison *comparison = &sampler->comparisons[i];
        Trial *trial = &sampler->trials[i];
        bool comparable = can_be_compared(comparison);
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
                       .trials = NEW(Trial, (1 + REFERENCE_COUNT) * batch->count),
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
