#include "experiment/measure/sampler.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "experiment/config/kinds.h"
#include "experiment/config/steps.h"
#include "experiment/measure/point_samples.h"

#define LONG_BASELINE_US 2000.0

// A point of the batch, and the points that it is compared with.
typedef struct {
    PointSamples *references[REFERENCE_COUNT]; // NULL where it has none
    bool delivered;
} Comparison;

typedef struct {
    Child *child;
    Calibrations *calibrations;
    const Batch *batch;
    PointSamples *sampled; // the batch's points first, then those that only serve comparisons
    int sampled_count;
    Comparison *comparisons;
    unsigned shuffle_seed;
} Sampler;

static bool ask(Child *child, PointSamples *samples, Question question, Reply *reply,
                Timeline *timeline) {
    Request request = {question, child->device, samples->point,
                       .alone_times = samples->alone_times};
    child_ask(child, &request, reply, timeline);
    if (reply->status != STATUS_OK) {
        samples->status = reply->status;
        samples->note = reply->error;
    }
    return reply->status == STATUS_OK;
}

static void take_alone_times(Sampler *sampler, PointSamples *samples) {
    Reply reply;
    Timeline none = {0};
    if (kinds[samples->point.kind].planned &&
        ask(sampler->child, samples, ASK_ALONE, &reply, &none)) {
        samples->alone_times = reply.alone_times;
        keep_first_calibrations(sampler->calibrations, &samples->point, &samples->alone_times);
    }
    timeline_free(&none);
}

static void take_round(Child *child, PointSamples *samples, bool with_events) {
    Reply reply;
    Timeline timeline;
    int64_t started = now_ns();
    if (ask(child, samples, ASK_ROUND, &reply, &timeline))
        samples_add_round(samples, &reply.round, &timeline);
    int64_t spent = now_ns() - started;
    samples->spent_ns += spent;
    samples->spent_here_ns += spent;
    timeline_free(&timeline);
    if (!with_events || !kinds[samples->point.kind].times_events || samples->rounds_here > 1 ||
        samples->event_rounds == EVENT_ROUNDS || samples_failed(samples))
        return;
    if (ask(child, samples, ASK_EVENTS, &reply, &timeline))
        samples->events[samples->event_rounds++] = reply.round.event;
    timeline_free(&timeline);
}

static PointSamples *add_point(Sampler *sampler, const Point *point) {
    PointSamples *samples = &sampler->sampled[sampler->sampled_count++];
    samples->point = *point;
    take_alone_times(sampler, samples);
    return samples;
}

// Made if the batch has none.
static PointSamples *reference_of(Sampler *sampler, const PointSamples *samples,
                                  Reference reference) {
    Point point;
    if (samples_failed(samples) || !reference_point(&samples->point, reference, &point))
        return NULL;
    for (int i = 0; i < sampler->sampled_count; i++)
        if (points_do_the_same(&sampler->sampled[i].point, &point))
            return &sampler->sampled[i];
    return add_point(sampler, &point);
}

static void set_up_points(Sampler *sampler) {
    const Batch *batch = sampler->batch;
    for (int i = 0; i < batch->count && !interrupted(); i++)
        add_point(sampler, &batch->points[i]);
    for (int i = 0; i < batch->count && !batch->wall_only && !interrupted(); i++)
        for (Reference reference = 0; reference < REFERENCE_COUNT; reference++)
            sampler->comparisons[i].references[reference] =
                reference_of(sampler, &sampler->sampled[i], reference);
}

static bool can_be_compared(const Comparison *comparison) {
    for (Reference reference = 0; reference < REFERENCE_COUNT; reference++)
        if (comparison->references[reference] &&
            !samples_can_be_baseline(comparison->references[reference]))
            return false;
    return true;
}

// A serial baseline can take n times as long as its point, and then the process hardly matters.
static bool can_do_without(PointSamples *point, PointSamples *baseline) {
    return samples_can_be_baseline(baseline) &&
           baseline->spent_ns >= baseline->point.max_time / 4 &&
           samples_wall(baseline) >= fmax(LONG_BASELINE_US, 2 * samples_wall(point));
}

// A baseline takes one round in each of its points' processes, so that what a process adds to both
// cancels.
static bool needs_round(Sampler *sampler, int index) {
    PointSamples *samples = &sampler->sampled[index];
    if (samples_failed(samples))
        return false;
    if (index < sampler->batch->count)
        return samples->rounds_here > 0 ? !samples_are_enough_here(samples)
                                        : !samples_are_enough(samples);
    for (int i = 0; i < sampler->batch->count && samples->rounds_here == 0; i++) {
        const Comparison *comparison = &sampler->comparisons[i];
        for (Reference reference = 0; reference < REFERENCE_COUNT; reference++)
            if (!comparison->delivered && comparison->references[reference] == samples &&
                !can_do_without(&sampler->sampled[i], samples))
                return true;
    }
    return false;
}

// In a new order each time, so that no point always follows the same other. False if none needs
// one.
static bool take_one_round_each(Sampler *sampler) {
    int *order = NEW(int, sampler->sampled_count);
    for (int i = 0; i < sampler->sampled_count; i++) {
        int place = rand_r(&sampler->shuffle_seed) % (i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    bool took_any = false;
    for (int i = 0; i < sampler->sampled_count && !interrupted(); i++) {
        if (!needs_round(sampler, order[i]))
            continue;
        take_round(sampler->child, &sampler->sampled[order[i]],
                   order[i] < sampler->batch->count && !sampler->batch->wall_only);
        took_any = true;
    }
    free(order);
    return took_any;
}

// The points that it is started for share the time that this takes. A cold one starts its own.
static void move_to_new_process(Sampler *sampler) {
    int64_t started = now_ns();
    bool *is_waiting = NEW(bool, sampler->sampled_count);
    int waiting = 0;
    if (sampler->batch->on_new_process)
        sampler->batch->on_new_process(sampler->batch->context);
    child_stop(sampler->child);
    for (int i = 0; i < sampler->sampled_count; i++) {
        PointSamples *samples = &sampler->sampled[i];
        samples_enter_process(samples);
        is_waiting[i] =
            i < sampler->batch->count && needs_round(sampler, i) && !point_is_cold(&samples->point);
        if (is_waiting[i] && waiting++ == 0) {
            Reply reply;
            Timeline none;
            ask(sampler->child, samples, ASK_DEVICE, &reply, &none);
            timeline_free(&none);
        }
    }
    int64_t spent = now_ns() - started;
    for (int i = 0; i < sampler->sampled_count; i++)
        if (is_waiting[i])
            sampler->sampled[i].spent_ns += spent / waiting;
    free(is_waiting);
}

static double first_kernel_alone(const PointSamples *samples) {
    Steps steps = point_steps(&samples->point);
    for (int i = 0; i < steps.count; i++)
        if (steps.at[i].action == DO_KERNEL)
            return samples->alone_times.of[i].time;
    return NAN;
}

static Outcome outcome_of(PointSamples *samples, const Comparison *comparison) {
    Outcome outcome = {.status = samples->status,
                       .note = samples->note,
                       .figures = samples_figures(samples),
                       .samples = samples->all,
                       .timeline = &samples->typical};
    if (samples_failed(samples))
        return outcome;
    Figures *figures = &outcome.figures;
    outcome.status = samples_are_settled(samples) ? STATUS_OK : STATUS_UNSETTLED;
    figures->kernel = kinds[samples->point.kind].planned ? first_kernel_alone(samples) : NAN;
    double walls[REFERENCE_COUNT];
    for (Reference reference = 0; reference < REFERENCE_COUNT; reference++) {
        PointSamples *other = comparison->references[reference];
        walls[reference] = other ? samples_wall(other) : NAN;
        if (other && samples_failed(other))
            error_set(&outcome.note, "no baseline: %.900s", other->note.text);
        else if (other)
            outcome.references[reference] = &other->typical;
    }
    figures_compare(figures, walls);
    const PointSamples *serial = comparison->references[REFERENCE_SERIAL];
    if (serial)
        figures->output = outputs_compare(serial->outputs, samples->outputs);
    return outcome;
}

static bool deliver_finished(Sampler *sampler, int *left, Error *error) {
    const Batch *batch = sampler->batch;
    for (int i = 0; i < batch->count; i++) {
        Comparison *comparison = &sampler->comparisons[i];
        PointSamples *samples = &sampler->sampled[i];
        bool comparable = can_be_compared(comparison);
        if (comparison->delivered || !samples_are_enough(samples) ||
            !(comparable || samples_failed(samples)))
            continue;
        Outcome outcome = outcome_of(samples, comparison);
        if (!batch->deliver(batch->context, i, &outcome, error))
            return false;
        comparison->delivered = true;
        --*left;
    }
    return true;
}

bool sample_together(Child *child, Calibrations *calibrations, const Batch *batch, Error *error) {
    Sampler sampler = {.child = child,
                       .calibrations = calibrations,
                       .batch = batch,
                       .sampled = NEW(PointSamples, (1 + REFERENCE_COUNT) * batch->count),
                       .comparisons = NEW(Comparison, batch->count)};
    set_up_points(&sampler);
    bool ok = true;
    for (int left = batch->count; ok && left > 0;) {
        while (take_one_round_each(&sampler))
            continue;
        ok = interrupted() ? FAIL(error, "interrupted") : deliver_finished(&sampler, &left, error);
        if (ok && left > 0)
            move_to_new_process(&sampler);
    }
    for (int i = 0; i < sampler.sampled_count; i++)
        samples_free(&sampler.sampled[i]);
    free(sampler.sampled);
    free(sampler.comparisons);
    return ok;
}
