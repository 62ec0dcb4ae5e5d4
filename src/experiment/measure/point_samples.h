// One point's samples as they build up, and the rules for when there are enough.
#pragma once

#include "experiment/measure/rounds.h"

// A process's own luck moves a launch's cost by about 1%, and several also spread the rounds in
// time.
enum { USUAL_PROCESSES = 3 };

typedef struct {
    Point point;
    AloneTimes alone_times;
    Status status;
    Error note;
    Rounds rounds, event_rounds;
    int processes;   // that have taken a round
    int rounds_here; // in the current process
    double clock_error, clock_change;
    Outputs outputs;
    int64_t spent_ns;
    Timeline typical;
    bool minds_core; // issuing takes enough of its time for a busy core to matter

    // As of the last judging:
    double busy_limit;
    int quiet_rounds; // all of them, if it does not mind the core
    Estimate wall;
} PointSamples;

// It may swap the timeline for one that it held.
void samples_add_round(PointSamples *samples, const Round *round, Timeline *timeline);
// Sorts the quiet samples from the busy ones, by the limit that the run has found so far.
void samples_judge(PointSamples *samples, double busy_limit);
bool samples_failed(const PointSamples *samples);
bool samples_are_settled(const PointSamples *samples);

// `process` counts from 1. Each of the `most_processes` takes its share of the rounds and the time.
bool point_needs_round(const PointSamples *samples, int process, int most_processes);
// The same, for a point that only serves to be compared with.
bool baseline_needs_round(const PointSamples *samples, int process, int most_processes);
bool point_needs_event_round(const PointSamples *samples);

// `all` is the list of its samples.
Figures samples_figures(const PointSamples *samples, const Sample *all, int count);
void samples_free(PointSamples *samples);
