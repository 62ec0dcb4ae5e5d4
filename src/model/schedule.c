#include "model/schedule.h"

#include <math.h>

#include "base/alloc.h"
#include "base/text.h"

enum { NO_WAITER }; // the first is never used, so that zeroed entries have none

Schedule schedule_new(int moment_count) {
    return (Schedule){NEW(Entry, moment_count), NEW(Waiter, 1), 1, .due = NEW(int, moment_count),
                      .taken = NONE};
}

void schedule_free(Schedule *schedule) {
    free(schedule->entries);
    free(schedule->waiters);
    free(schedule->due);
    free(schedule->reasons);
}

// Ties go to the lower number, which keeps the model deterministic and streams in order.
static bool comes_first(const Schedule *schedule, int a, int b) {
    double difference = schedule->entries[a].time - schedule->entries[b].time;
    return difference < 0 || (difference == 0 && a < b);
}

static void no_sooner(Schedule *schedule, int moment, double time, int reason) {
    if (time <= schedule->entries[moment].time)
        return;
    schedule->entries[moment].time = time;
    if (schedule->reasons)
        schedule->reasons[moment] = reason;
}

static void make_due(Schedule *schedule, int moment) {
    Entry *entry = &schedule->entries[moment];
    if (!entry->open || entry->unmet > 0)
        return;
    no_sooner(schedule, moment, schedule->now, schedule->taken);
    int at = schedule->due_count++;
    for (; at > 0 && comes_first(schedule, moment, schedule->due[(at - 1) / 2]); at = (at - 1) / 2)
        schedule->due[at] = schedule->due[(at - 1) / 2];
    schedule->due[at] = moment;
}

static void drop_first(Schedule *schedule) {
    int *due = schedule->due;
    int last = due[--schedule->due_count];
    int at = 0;
    for (int child = 1; child < schedule->due_count; at = child, child = 2 * at + 1) {
        child +=
            child + 1 < schedule->due_count && comes_first(schedule, due[child + 1], due[child]);
        if (comes_first(schedule, last, due[child]))
            break;
        due[at] = due[child];
    }
    due[at] = last;
}

void schedule_after(Schedule *schedule, int moment, int earlier, double delay) {
    if (earlier == NONE)
        return;
    Entry *entry = &schedule->entries[moment];
    Entry *awaited = &schedule->entries[earlier];
    if (awaited->past) {
        no_sooner(schedule, moment, awaited->time + delay, earlier);
        return;
    }
    entry->unmet++;
    if (schedule->spare_waiters == NO_WAITER) {
        schedule->spare_waiters = schedule->waiter_count;
        PUSH(schedule->waiters, schedule->waiter_count, (Waiter){.next = NO_WAITER});
    }
    int at = schedule->spare_waiters;
    schedule->spare_waiters = schedule->waiters[at].next;
    schedule->waiters[at] = (Waiter){moment, awaited->first_waiter, delay};
    awaited->first_waiter = at;
}

void schedule_open(Schedule *schedule, int moment, double time) {
    no_sooner(schedule, moment, time, schedule->taken);
    schedule->entries[moment].open = true;
    make_due(schedule, moment);
}

double schedule_next_time(const Schedule *schedule) {
    return schedule->due_count > 0 ? schedule->entries[schedule->due[0]].time : INFINITY;
}

int schedule_take(Schedule *schedule) {
    int moment = schedule->due[0];
    drop_first(schedule);
    Entry *entry = &schedule->entries[moment];
    entry->past = true;
    schedule->now = entry->time;
    schedule->taken = moment;
    for (int at = entry->first_waiter, next = NO_WAITER; at != NO_WAITER; at = next) {
        Waiter *waiter = &schedule->waiters[at];
        next = waiter->next;
        waiter->next = schedule->spare_waiters;
        schedule->spare_waiters = at;
        no_sooner(schedule, waiter->moment, schedule->now + waiter->delay, moment);
        schedule->entries[waiter->moment].unmet--;
        make_due(schedule, waiter->moment);
    }
    return moment;
}
