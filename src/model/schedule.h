// The simulation's event queue. An event is called a moment here, to keep it apart from CUDA's
// events. Moments are numbered, can wait for each other, and are taken in order of time.
#pragma once

#include <stdbool.h>

typedef struct {
    double time; // the earliest that it can come; final once it has
    int first_waiter;
    int unmet : 30; // the moments that it still waits for
    bool open : 1, past : 1;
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
    int spare_waiters; // a list of those that are done with
    int *due;          // a heap of the open moments that wait for nothing
    int due_count;
    double now;
    int taken;    // the latest moment, or NONE
    int *reasons; // NULL, or by moment: the one that decided its time, or NONE
} Schedule;

Schedule schedule_new(int moment_count);
void schedule_free(Schedule *schedule);

// A moment comes no sooner than `delay` after an earlier one, which may be NONE.
void schedule_after(Schedule *schedule, int moment, int earlier, double delay);

// Once all that it waits for is stated: lets it come, no sooner than `time`, which follows from the
// latest moment.
void schedule_open(Schedule *schedule, int moment, double time);

// INFINITY when nothing is due.
double schedule_next_time(const Schedule *schedule);

// Moves `now` on to the next moment, and returns it.
int schedule_take(Schedule *schedule);
