// An experiment: the values of each key, and the points that they make.
#pragma once

#include "experiment/config/values.h"

typedef struct {
    const char *name;
    int line; // 0 when it comes from no file
    KindId kind;
    KeySet taken;
    const Values *values[KEY_COUNT]; // NULL for a key that it does not take
    int *combinations;               // those that are points
    int point_count;
} Experiment;

// The product of the keys' counts.
double experiment_combinations(const Experiment *experiment);
// Finds the points: combinations that differ only in an idle key are one point.
void experiment_expand(Experiment *experiment);
Point experiment_point(const Experiment *experiment, int index);
KeySet experiment_swept_keys(const Experiment *experiment);
