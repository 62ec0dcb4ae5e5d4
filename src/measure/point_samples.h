// One point's samples as they build up, and the rule for when there are enough.
#pragma once

#include "measure/protocol.h"

enum { EVENT_ROUNDS = 3 };

typedef struct {
    Point point;
    AloneTimes alone_times;
    Status status;
    Error note;
    Sample *all;
    int sample_count;
    double *walls; // each round's median, in any order
    Round *each_round;
    int rounds;
    double events[EVENT_ROUNDS];
    int event_rounds;
    double clock_error, clock_change;
    Outputs outputs;
    int64_t spent_ns;
    Timeline typical;
} PointSamples;

void samples_add_round(PointSamples *samples, const Round *round, Timeline *timeline);
bool samples_failed(const PointSamples *samples);
bool samples_are_settled(PointSamples *samples);
bool samples_are_enough(PointSamples *samples);
bool samples_can_be_baseline(PointSamples *samples);

double samples_wall(PointSamples *samples);
Figures samples_figures(PointSamples *samples);
void samples_free(PointSamples *samples);
