// The point that is being exported, and what its plan says about how the program must be written.
#pragma once

#include "experiment/config/build.h"

// How the calls are nested, so that they come in the order of the plan.
typedef enum {
    BY_WORKER, // each worker's steps, then the next worker's
    BY_STEP,   // each step for every worker, then the next step
    IN_TURNS,  // waits allow neither, so the workers take turns and pause at them
} Nesting;

typedef struct {
    const Point *point;
    Steps steps;
    Plan plan;
    int workers; // that make calls: a fused launch has one
    Nesting nesting;
    bool joins_early;    // a stream's join event is recorded before the next worker starts
    bool counts_signals; // the order of the calls alone does not put each wait after its signals
} Subject;

// The point must be possible. Free the subject's plan.
Subject subject_of(const Point *point);

static inline int step_index(const Subject *subject, const Step *step) {
    return (int)(step - subject->steps.at);
}

static inline bool is_on_legacy_stream(const Subject *subject, const Step *step) {
    return step->target == ON_DEFAULT_STREAM || subject->point->stream_kind == STREAM_DEFAULT;
}

#define FOR_EACH_STEP(step, subject)               \
    for (const Step *(step) = (subject)->steps.at; \
         (step) < (subject)->steps.at + (subject)->steps.count; (step)++)
