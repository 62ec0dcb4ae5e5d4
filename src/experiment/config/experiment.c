#include "experiment/config/experiment.h"

#include "base/alloc.h"
#include "experiment/config/kinds.h"
#include "experiment/config/section.h"
#include "experiment/config/steps.h"

static int value_count(const Experiment *experiment, KeyId id) {
    return experiment->values[id] ? experiment->values[id]->count : 1;
}

double experiment_combinations(const Experiment *experiment) {
    double product = 1;
    for (KeyId id = 0; id < KEY_COUNT; id++)
        product *= value_count(experiment, id);
    return product;
}

// `moved` gets the keys that are past their first value.
static Point combine(const Experiment *experiment, int combination, KeySet *moved) {
    Point point = default_point(experiment->kind);
    SET_TEXT(point.experiment, "%s", experiment->name);
    *moved = 0;
    for (int id = KEY_COUNT - 1; id >= 0; id--) {
        const Values *values = experiment->values[id];
        if (!values)
            continue;
        values_apply(values, combination % values->count, (KeyId)id, &point);
        *moved |= combination % values->count ? KEY_BIT(id) : 0;
        combination /= values->count;
    }
    return point;
}

// The keys that some of the swept sequences of steps take, and so only those need to sweep.
static KeySet keys_some_steps_take(const Experiment *experiment) {
    KeySet taken = 0;
    Point point = default_point(experiment->kind);
    for (int i = 0; experiment->values[KEY_STEPS] && i < value_count(experiment, KEY_STEPS); i++) {
        values_apply(experiment->values[KEY_STEPS], i, KEY_STEPS, &point);
        taken |= ~keys_no_step_takes(&point);
    }
    return taken;
}

void experiment_expand(Experiment *experiment) {
    KeySet taken = keys_some_steps_take(experiment);
    for (int i = 0, count = (int)experiment_combinations(experiment); i < count; i++) {
        KeySet moved = 0;
        Point point = combine(experiment, i, &moved);
        if (!(moved & (idle_keys(&point) | (taken & keys_no_step_takes(&point)))))
            PUSH(experiment->combinations, experiment->point_count, i);
    }
}

Point experiment_point(const Experiment *experiment, int index) {
    KeySet moved = 0;
    return combine(experiment, experiment->combinations[index], &moved);
}

KeySet experiment_swept_keys(const Experiment *experiment) {
    KeySet swept = 0;
    for (KeyId id = 0; id < KEY_COUNT; id++)
        if (value_count(experiment, id) > 1)
            swept |= KEY_BIT(id);
    return swept;
}
