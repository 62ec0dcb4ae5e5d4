// An executor turns points into timelines, with the figures that go with them.
#pragma once

#include "base/stats.h"
#include "experiment/config/keys.h"
#include "experiment/figures/figures.h"
#include "experiment/readings/reading.h"

typedef enum { SOURCE_MEASURED, SOURCE_PREDICTED, SOURCE_TRACED } Source;

typedef enum {
    STATUS_OK,
    STATUS_UNSETTLED, // the time cap came before the interval was narrow enough
    STATUS_SKIPPED,   // it cannot work, here or anywhere
    STATUS_FAILED,
} Status;

static inline bool status_has_figures(Status status) {
    return status == STATUS_OK || status == STATUS_UNSETTLED;
}

typedef struct {
    int round, process;
    Reading reading;
    int busy; // 1 if it met a busy core; NONE if it was not probed
} Sample;

typedef struct {
    Status status;
    Error note; // why it was skipped or failed
    Figures figures;
    const Sample *samples;
    const Timeline *timeline; // a typical sample's; empty for a kind with no plan
    const Timeline *references[REFERENCE_COUNT]; // likewise, of each that was measured; or NULL
} Outcome;

typedef struct {
    const Point *points;
    int count;
    bool wall_only;   // no baseline and no event pass
    bool one_process; // for figures that need not be right to the last percent
    // Gets each point as it finishes, in any order. Returning false stops the batch.
    bool (*deliver)(void *context, int index, const Outcome *outcome, Error *error);
    void *context;
    void (*on_new_process)(void *context); // or NULL
} Batch;

// A process has one set of start-up keys, and one kind may slow another that follows it. So does
// the user's work, which CUPTI times.
static inline bool points_can_share_a_batch(const Point *a, const Point *b) {
    return !(point_differences(a, b) & (STARTUP_KEYS | KEY_BIT(KEY_KIND))) &&
           !*a->own.file == !*b->own.file;
}

typedef struct Executor Executor;
struct Executor {
    Source source;
    Device device;
    // A batch's points share their start-up keys, and each has a possible plan.
    bool (*run)(Executor *executor, const Batch *batch, Error *error);
    void (*close)(Executor *executor);
};
