// A point's rounds, and the medians of those of their samples that a quiet core took.
//
// A round's samples come close together and resemble each other, so each round gives one value. A
// `limit` is the probe's reading above which a core was busy. With INFINITY, every sample counts.
#pragma once

#include "experiment/measure/protocol.h"

typedef struct {
    Round *at;
    int count;
} Rounds;

// Whether most of its samples were quiet. The few quiet ones of another round are often not.
bool round_is_quiet(const Round *round, double limit);
int rounds_quiet_count(Rounds rounds, double limit);

// Over the quiet rounds, of each one's median wall time.
Estimate rounds_wall(Rounds rounds, double limit);
// Of each process's own median wall time, for those that have a quiet round. Gives their number.
int rounds_process_walls(Rounds rounds, double limit, double *walls);
// Sets those of the figures that are medians over the rounds.
void rounds_fill_figures(Rounds rounds, double limit, Figures *figures);
// Every sample, in the order in which they were taken. Free the list.
Sample *rounds_samples(Rounds rounds, double limit, int *count);
