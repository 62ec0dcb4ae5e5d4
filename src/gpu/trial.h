// One point's samples as they build up, and the rule for when there are enough.
#pragma once

#include "gpu/protocol.h"

enum { EVENT_ROUNDS = 3 };

typedef struct {
    Point point;
    Solos solos;
    Status status;
    Error note;
    Sample *samples;
    int sample_count;
    double *walls;    // each round's median, in any order
    Metrics *metrics; // each round's
    int rounds;
    double events[EVENT_ROUNDS];
    int event_rounds;
    double clock_error, clock_change;
    int64_t spent_ns;
    Timeline typical;
} Trial;

void trial_add_round(Trial *trial, const Round *round, Timeline *timeline);
bool trial_is_broken(const Trial *trial);
bool trial_is_settled(Trial *trial);
bool trial_has_enough(Trial *trial);
bool trial_can_be_baseline(Trial *trial);

double trial_wall(Trial *trial);
Figures trial_figures(Trial *trial);
void trial_free(Trial *trial);
