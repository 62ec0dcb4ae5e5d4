#include "experiment/measure/sampler.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "experiment/config/steps.h"
#include "experiment/measure/point_samples.h"

// A point of the batch, and the points that it is compared with.
typedef struct {
    int index; // in the batch
    PointSamples *own;
    PointSamples *references[REFERENCE_COUNT]; // NULL where it has none
    bool delivered;
} Comparison;

typedef struct {
    Lab *lab;
    const Batch *batch;
    PointSamples *sampled; // the batch's points first, then those that only serve comparisons
    int sampled_count, first_baseline;
    Comparison *comparisons;
    int comparison_count;
    int process; // from 1
    unsigned shuffle_seed;
} Sampler;

static bool ask(Child *child, PointSamples *samples, Question question, Reply *reply,
                Timeline *timeline) {
    Request request = {.question = question,
                       .device = child->device,
                       .point = samples->point,
                       .alone_times = samples->alone_times,
                       .is_checked = samples->rounds.count > 0,
                       .minds_core = samples->minds_core,
                       .busy_limit = samples->busy_limit};
    child_ask(child, &request, reply, timeline);
    if (reply->status != STATUS_OK) {
        samples->status = reply->status;
        samples->note = reply->error;
    }
    return reply->status == STATUS_OK;
}

static void take_alone_times(Lab *lab, PointSamples *samples) {
    Reply reply;
    if (kinds[samples->point.kind].planned && ask(&lab->child, samples, ASK_ALONE, &reply, NULL)) {
        samples->alone_times = reply.alone_times;
        keep_first_calibrations(&lab->calibrations, &samples->point, &samples->alone_times);
    }
}

static void watch_core(Sampler *sampler, const Round *round) {
    CoreWatch *core = &sampler->lab->core;
    if (core_watch_add(core, round))
        for (int i = 0; i < sampler->sampled_count; i++)
            samples_judge(&sampler->sampled[i], core->limit);
}

static void take_round(Sampler *sampler, PointSamples *samples) {
    Reply reply;
    Timeline timeline;
    int64_t started = now_ns();
    if (ask(&sampler->lab->child, samples, ASK_ROUND, &reply, &timeline)) {
        samples->spent_ns += now_ns() - started;
        watch_core(sampler, &reply.round);
        samples_add_round(samples, &reply.round, &timeline);
    }
    timeline_free(&timeline);
}

static void take_event_round(Child *child, PointSamples *samples) {
    Reply reply;
    if (ask(child, samples, ASK_EVENTS, &reply, NULL))
        PUSH(samples->event_rounds.at, samples->event_rounds.count, reply.round);
}

static PointSamples *add_point(Sampler *sampler, const Point *point) {
    PointSamples *samples = &sampler->sampled[sampler->sampled_count++];
    *samples = (PointSamples){*point, .busy_limit = sampler->lab->core.limit};
    take_alone_times(sampler->lab, samples);
    return samples;
}

// Points that make the same calls share their samples, and so cannot disagree. One that a config
// simply repeats is measured again.
static PointSamples *samples_for_point(Sampler *sampler, const Point *point) {
    for (int i = 0; i < sampler->sampled_count; i++) {
        const Point *earlier = &sampler->sampled[i].point;
        if (points_do_the_same(earlier, point) && point_differences(earlier, point))
            return &sampler->sampled[i];
    }
    return add_point(sampler, point);
}

static PointSamples *samples_for_reference(Sampler *sampler, PointSamples *own,
                                           const Point *reference) {
    if (points_do_the_same(&own->point, reference))
        return own;
    for (int i = 0; i < sampler->sampled_count; i++)
        if (points_do_the_same(&sampler->sampled[i].point, reference))
            return &sampler->sampled[i];
    return add_point(sampler, reference);
}

static void set_up_points(Sampler *sampler, const int *chosen) {
    const Batch *batch = sampler->batch;
    for (int i = 0; i < sampler->comparison_count && !interrupted(); i++)
        sampler->comparisons[i] =
            (Comparison){chosen[i], .own = samples_for_point(sampler, &batch->points[chosen[i]])};
    sampler->first_baseline = sampler->sampled_count;
    for (int i = 0; i < sampler->comparison_count && !batch->wall_only && !interrupted(); i++) {
        Comparison *comparison = &sampler->comparisons[i];
        Point other;
        for (Reference reference = 0; reference < REFERENCE_COUNT; reference++)
            if (!samples_failed(comparison->own) &&
                reference_point(&batch->points[comparison->index], reference, &other))
                comparison->references[reference] =
                    samples_for_reference(sampler, comparison->own, &other);
    }
}

static bool is_baseline(const Sampler *sampler, const PointSamples *samples) {
    return samples >= sampler->sampled + sampler->first_baseline;
}

static bool needs_round(const Sampler *sampler, const PointSamples *samples) {
    int most_processes = sampler->batch->one_process ? 1 : USUAL_PROCESSES;
    return is_baseline(sampler, samples)
               ? baseline_needs_round(samples, sampler->process, most_processes)
               : point_needs_round(samples, sampler->process, most_processes);
}

// The point with the fewest rounds, or NULL if none is left. Chance decides among equals, so that
// no point always follows the same other.
static PointSamples *next_in_line(Sampler *sampler) {
    PointSamples *next = NULL;
    int equals = 0;
    for (int i = 0; i < sampler->sampled_count; i++) {
        PointSamples *samples = &sampler->sampled[i];
        int behind = next ? samples->rounds_here - next->rounds_here : -1;
        if (behind > 0 || !needs_round(sampler, samples))
            continue;
        equals = behind < 0 ? 1 : equals + 1;
        next = rand_r(&sampler->shuffle_seed) % equals == 0 ? samples : next;
    }
    return next;
}

static void sample_in_this_process(Sampler *sampler) {
    for (PointSamples *samples = NULL; !interrupted() && (samples = next_in_line(sampler));) {
        take_round(sampler, samples);
        if (!is_baseline(sampler, samples) && !sampler->batch->wall_only &&
            point_needs_event_round(samples))
            take_event_round(&sampler->lab->child, samples);
    }
    sampler->process++;
    for (int i = 0; i < sampler->sampled_count; i++)
        sampler->sampled[i].rounds_here = 0;
}

// Its start is no part of any point's time. A cold point starts a process of its own.
static void move_to_new_process(Sampler *sampler) {
    if (sampler->batch->on_new_process)
        sampler->batch->on_new_process(sampler->batch->context);
    for (int i = 0; i < sampler->sampled_count; i++) {
        PointSamples *samples = &sampler->sampled[i];
        if (point_is_cold(&samples->point) || !needs_round(sampler, samples))
            continue;
        Reply reply;
        child_replace(&sampler->lab->child, &samples->point);
        ask(&sampler->lab->child, samples, ASK_DEVICE, &reply, NULL);
        return;
    }
}

static double first_kernel_alone(const PointSamples *samples) {
    Steps steps = point_steps(&samples->point);
    for (int i = 0; i < steps.count; i++)
        if (steps.at[i].action == DO_KERNEL)
            return samples->alone_times.of[i].time;
    return NAN;
}

static Outcome outcome_of(const Comparison *comparison, const Sample *all, int count) {
    const PointSamples *samples = comparison->own;
    Outcome outcome = {.status = samples->status,
                       .note = samples->note,
                       .figures = samples_figures(samples, all, count),
                       .samples = all,
                       .timeline = &samples->typical};
    if (samples_failed(samples))
        return outcome;
    Figures *figures = &outcome.figures;
    outcome.status = samples_are_settled(samples) ? STATUS_OK : STATUS_UNSETTLED;
    figures->kernel = kinds[samples->point.kind].planned ? first_kernel_alone(samples) : NAN;
    double walls[REFERENCE_COUNT];
    for (Reference reference = 0; reference < REFERENCE_COUNT; reference++) {
        const PointSamples *other = comparison->references[reference];
        walls[reference] = other && !samples_failed(other) ? other->wall.median : NAN;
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

static bool is_finished(const Sampler *sampler, const Comparison *comparison) {
    if (samples_failed(comparison->own))
        return true;
    for (Reference reference = 0; reference < REFERENCE_COUNT; reference++)
        if (comparison->references[reference] &&
            needs_round(sampler, comparison->references[reference]))
            return false;
    return !needs_round(sampler, comparison->own);
}

static bool deliver(const Batch *batch, const Comparison *comparison, Error *error) {
    int count = 0;
    Sample *all = rounds_samples(comparison->own->rounds, comparison->own->busy_limit, &count);
    Outcome outcome = outcome_of(comparison, all, count);
    bool ok = batch->deliver(batch->context, comparison->index, &outcome, error);
    free(all);
    return ok;
}

static bool deliver_finished(Sampler *sampler, int *left, Error *error) {
    for (int i = 0; i < sampler->comparison_count; i++) {
        Comparison *comparison = &sampler->comparisons[i];
        if (comparison->delivered || !is_finished(sampler, comparison))
            continue;
        if (!deliver(sampler->batch, comparison, error))
            return false;
        comparison->delivered = true;
        --*left;
    }
    return true;
}

bool sample_together(Lab *lab, const Batch *batch, const int *chosen, int count, Error *error) {
    Sampler sampler = {.lab = lab,
                       .batch = batch,
                       .sampled = NEW(PointSamples, (1 + REFERENCE_COUNT) * count),
                       .comparisons = NEW(Comparison, count),
                       .comparison_count = count,
                       .process = 1};
    set_up_points(&sampler, chosen);
    bool ok = true;
    for (int left = count; ok && left > 0;) {
        sample_in_this_process(&sampler);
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
