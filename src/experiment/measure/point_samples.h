// One point's samples as they build up, and the rule for when there are enough.
//
// Rounds in one process agree with each other far better than with those of the next process. So
// each process gives one value, the median of its rounds, and the interval comes from those.
#pragma once

#include "experiment/measure/protocol.h"

enum { EVENT_ROUNDS = 3 };

typedef struct {
    Point point;
    AloneTimes alone_times;
    Status status;
    Error note;
    Sample *all;
    int sample_count;
    double *walls; // each round's median
    Round *each_round;
    int rounds;
    double *process_walls; // each process's median of those
    int processes;
    int rounds_here; // in the current process
    double events[EVENT_ROUNDS];
    int event_rounds;
    double clock_error, clock_change;
    Outputs outputs;
    int64_t spent_ns, spent_here_ns;
    Timeline typical;
} PointSamples;

void samples_enter_process(PointSamples *samples);
void samples_add_round(PointSamples *samples, const Round *round, Timeline *timeline);
bool samples_failed(const PointSamples *samples);
bool samples_are_settled(PointSamples *samples);
bool samples_are_enough(PointSamples *samples);
bool samples_are_enough_here(PointSamples *samples);
bool samples_can_be_baseline(PointSamples *samples);

double samples_wall(PointSamples *samples);
Figures samples_figures(PointSamples *samples);
void samples_free(PointSamples *samples);
