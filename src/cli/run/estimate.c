// How long a sweep will take, so that nobody starts an hour's run unawares.
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/ids.h"
#include "cli/run/run.h"
#include "experiment/config/build.h"
#include "experiment/config/edit.h"
#include "experiment/config/kinds.h"
#include "experiment/config/launch.h"
#include "experiment/measure/lasting_effects.h"
#include "experiment/measure/point_samples.h"

#define WORTH_MENTIONING_US 20e6
#define ROUND_US 2000.0 // making streams, warming up and comparing the clocks
#define NEW_PROCESS_US 400e3
enum { MOST_AT_ONCE = 128, BLOCKING_KERNELS = 6 };

// Small kernels are taken to overlap, and nothing else to.
static double sample_us(const Point *point) {
    double serial = rough_serial_us(point);
    if (point->kind == KIND_BLOCKING)
        return BLOCKING_KERNELS * ns_to_us(point->work.length);
    bool overlaps = point->kind == KIND_FANOUT && !launch_of(point)->one_stream &&
                    strcmp(point->steps, "kernel") == 0;
    return overlaps
               ? serial /
                     fmax(1, fmin((double)point->streams, MOST_AT_ONCE / (double)point->work.grid))
               : serial;
}

// Most points settle long before their time is up. Events and the baseline take a round each.
static double point_us(const Point *point) {
    double round = ROUND_US + sample_us(point) + (point_is_cold(point) ? NEW_PROCESS_US : 0);
    double sampling = fmax(round * (double)point->min_rounds, ns_to_us(point->max_time) / 4);
    return sampling + (kinds[point->kind].times_events ? round + rough_serial_us(point) : 0);
}

// Most of it goes to writing the timeline, until a grid has many waves to place.
static double prediction_us(const Point *point) {
    enum { POINT_US = 300, STEP_US = 25, DOUBLING_US = 800, FEW_BLOCKS = 10000 };
    Steps steps = point_steps(point);
    double worker_us = STEP_US * steps.count;
    for (const Step *step = steps.at; step < steps.at + steps.count; step++)
        if (step->action == DO_KERNEL)
            worker_us += DOUBLING_US * log2(1 + (double)step->work.grid / FEW_BLOCKS);
    return POINT_US + worker_us * (double)point_worker_count(point);
}

// The same for points that can share their processes.
static uint64_t group_of(const Point *point) {
    uint64_t traits =
        (uint64_t)((point->kind * PENDING_CLASSES + pending_class(point)) * FEATURE_SETS +
                   lasting_features(point));
    return key_of_bytes(&point->startup, sizeof point->startup) + traits;
}

Label long_sweep_time(const Config *config, Source source) {
    double us = 0;
    Ids groups = {0};
    for (const Experiment *experiment = config->experiments;
         experiment < config->experiments + config->experiment_count; experiment++)
        for (int i = 0; i < experiment->point_count; i++) {
            Point stated = experiment_point(experiment, i);
            Point point = with_sms(&stated, MOST_AT_ONCE);
            us += source == SOURCE_PREDICTED ? prediction_us(&point) : point_us(&point);
            ids_add(&groups, group_of(&point));
        }
    int batches = groups.count + config->point_count / BATCH_POINTS;
    us += source == SOURCE_MEASURED ? NEW_PROCESS_US * USUAL_PROCESSES * batches : 0;
    ids_free(&groups);
    if (us < WORTH_MENTIONING_US)
        return (Label){""};
    double minutes = us / 60e6;
    return minutes < 1.5   ? label("about %.0f0 s (predicted)", us / 10e6)
           : minutes < 120 ? label("about %.0f min (predicted)", minutes)
                           : label("about %.0f hours (predicted)", minutes / 60);
}
