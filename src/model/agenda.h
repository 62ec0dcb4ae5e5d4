// Numbered moments that wait for each other, taken in order of time.
#pragma once

#include <stdbool.h>

typedef struct {
    double time; // the earliest that it can come; final once it has
    int unmet;   // the moments that it still waits for
    int first_waiter;
    bool open, past;
} Entry;

typedef struct {
    int moment;
    int next;
    double delay;
} Waiter;

typedef struct {
    Entry *entries;
    Waiter *waiters;
    int waiter_count;
    int *due; // a heap of the open moments that wait for nothing
    int due_count;
    double now;
} Agenda;

Agenda agenda_new(int moment_count);
void agenda_free(Agenda *agenda);

// A moment comes no sooner than `delay` after an earlier one, which may be NONE.
void agenda_after(Agenda *agenda, int moment, int earlier, double delay);

// Once all that it waits for is stated: lets it come, no sooner than `time`.
void agenda_open(Agenda *agenda, int moment, double time);

// INFINITY when nothing is due.
double agenda_next_time(const Agenda *agenda);

// Moves `now` on to the next moment, and returns it.
int agenda_take(Agenda *agenda);
