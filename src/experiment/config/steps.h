// The steps language: "h2d(bytes=1MiB)@0 kernel kernel(length=0)@default".
#pragma once

#include "experiment/config/keys.h"
#include "plan/action.h"

#define OTHER_STEP "other"
enum { ON_EVERY_STREAM = -1, ON_DEFAULT_STREAM = -2 };

typedef struct {
    Action action;
    int target;       // a stream's number, or one of the two above
    KeySet overrides; // the keys that the step sets for itself
    Work work;
    bool is_other; // it launches the user's second kernel
    char name[32]; // of the signal that it gives or waits for
} Step;

typedef struct {
    Step at[MOST_STEPS];
    int count;
} Steps;

// What a step does not override is left zero.
bool steps_parse(const char *text, Steps *steps, Error *error);

// Its name alone.
const char *step_word(const Step *step);
// The one spelling that points hold and results show.
Description step_text(const Step *step);
bool steps_text(const Steps *steps, char text[STEPS_SIZE], Error *error);

// A point's steps, with the point's values filled in.
Steps point_steps(const Point *point);
// The keys of a step that none of this point's steps takes from the point.
KeySet keys_no_step_takes(const Point *point);
// Those, and its idle keys: all whose values say nothing of what was run.
KeySet unused_keys(const Point *point);

static inline bool step_runs_on(const Step *step, int worker) {
    return step->target < 0 || step->target == worker;
}

static inline bool step_launches(const Step *step, KernelId kernel) {
    return step->action == DO_KERNEL && step->work.kernel == kernel;
}

bool has_step(const Steps *steps, Action action);
