// The delays in a traced program, and what each is put down to.
#pragma once

#include "analysis/ledger.h"

// When the work before it in its stream, and any event that it waits for, had ended.
double stream_ready(const TimelineIndex *indexed, int work);

// Work that its stream was ready for, and that the host had not yet issued. `lockstep`, by call,
// gets the blocking call whose price a call's work also pays, or NONE.
void claim_host_delays(Ledger *ledger, int *lockstep);
// Work that was issued and ready, and started late or ran slowly.
void claim_device_delays(Ledger *ledger, const int *lockstep);
// Small kernels, or kernels and their copies, that took turns in one stream with nothing beside
// them.
void claim_serial_work(Ledger *ledger);

// Gives `alone` to each kernel that ran slower among others than the same kernel ever did alone.
void find_times_alone(Timeline *timeline, const TimelineIndex *indexed);
