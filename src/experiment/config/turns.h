// The order in which a point's steps are issued. It follows `order`, except that a worker pauses at
// a wait until every signal of that name in the same repeat has been issued. CUDA would let a wait
// that came first pass at once.
#pragma once

#include "experiment/config/steps.h"

typedef struct {
    int worker, repeat, step;
} Turn;

typedef struct {
    Turn *at; // free it
    int count;
} Turns;

// Fails, naming them, on waits that can never be issued. Every wait must have a signal.
bool turns_of(const Point *point, const Steps *steps, int workers, Turns *turns, Error *error);

// Whether `signal` is one that `wait` waits for.
bool step_answers(const Step *signal, const Step *wait);
