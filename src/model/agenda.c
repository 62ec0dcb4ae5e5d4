#include "model/agenda.h"

#include <math.h>

#include "base/alloc.h"
#include "base/text.h"

Agenda agenda_new(int moment_count) {
    Agenda agenda = {.entries = NEW(Entry, moment_count), .due = NEW(int, moment_count)};
    for (int i = 0; i < moment_count; i++)
        agenda.entries[i].first_waiter = NONE;
    return agenda;
}

void agenda_free(Agenda *agenda) {
    free(agenda->entries);
    free(agenda->waiters);
    free(agenda->due);
}

// Ties go to the lower number, which keeps the model deterministic and streams in order.
static bool comes_first(const Agenda *agenda, int a, int b) {
    double difference = agenda->entries[a].time - agenda->entries[b].time;
    return difference < 0 || (difference == 0 && a < b);
}

static void make_due(Agenda *agenda, int moment) {
    Entry *entry = &agenda->entries[moment];
    if (!entry->open || entry->unmet > 0)
        return;
    entry->time = fmax(entry->time, agenda->now);
    int at = agenda->due_count++;
    for (; at > 0 && comes_first(agenda, moment, agenda->due[(at - 1) / 2]); at = (at - 1) / 2)
        agenda->due[at] = agenda->due[(at - 1) / 2];
    agenda->due[at] = moment;
}

static void drop_first(Agenda *agenda) {
    int *due = agenda->due;
    int last = due[--agenda->due_count];
    int at = 0;
    for (int child = 1; child < agenda->due_count; at = child, child = 2 * at + 1) {
        child += child + 1 < agenda->due_count && comes_first(agenda, due[child + 1], due[child]);
        if (comes_first(agenda, last, due[child]))
            break;
        due[at] = due[child];
    }
    due[at] = last;
}

void agenda_after(Agenda *agenda, int moment, int earlier, double delay) {
    if (earlier == NONE)
        return;
    Entry *entry = &agenda->entries[moment];
    Entry *awaited = &agenda->entries[earlier];
    if (awaited->past) {
        entry->time = fmax(entry->time, awaited->time + delay);
        return;
    }
    entry->unmet++;
    PUSH(agenda->waiters, agenda->waiter_count, ((Waiter){moment, awaited->first_waiter, delay}));
    awaited->first_waiter = agenda->waiter_count - 1;
}

void agenda_open(Agenda *agenda, int moment, double time) {
    Entry *entry = &agenda->entries[moment];
    entry->time = fmax(entry->time, time);
    entry->open = true;
    make_due(agenda, moment);
}

double agenda_next_time(const Agenda *agenda) {
    return agenda->due_count > 0 ? agenda->entries[agenda->due[0]].time : INFINITY;
}

int agenda_take(Agenda *agenda) {
    int moment = agenda->due[0];
    drop_first(agenda);
    Entry *entry = &agenda->entries[moment];
    entry->past = true;
    agenda->now = entry->time;
    for (int at = entry->first_waiter; at != NONE; at = agenda->waiters[at].next) {
        const Waiter *waiter = &agenda->waiters[at];
        Entry *later = &agenda->entries[waiter->moment];
        later->time = fmax(later->time, agenda->now + waiter->delay);
        later->unmet--;
        make_due(agenda, waiter->moment);
    }
    return moment;
}
