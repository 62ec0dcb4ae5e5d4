// Linux copies a thread's stack each time that it has run for so long. The thread gets no signal,
// and nothing happens while it sleeps.
#pragma once

#include "recording/sampling/unwind.h"

typedef struct {
    int file;
    void *ring;          // NULL where there can be none
    const char *why_not; // then a clause; or NULL if the thread has ended
} Snapshots;

Snapshots snapshots_open(pid_t thread, int64_t period);
void snapshots_close(Snapshots *snapshots);
void snapshots_set_period(const Snapshots *snapshots, int64_t period);
// False if there is none yet. `time` is on the host's clock.
bool snapshots_next(const Snapshots *snapshots, Snapshot *snapshot, int64_t *time);
