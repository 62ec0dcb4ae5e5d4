// From when things happened to how long they take. A replay is given only lengths: each call's, the
// host's time between calls, and each piece of work's. It must find every start from CUDA's rules,
// which is what lets it say what an edited plan would do.
#pragma once

#include "model/simulate.h"
#include "recording/costs.h"
#include "recording/trace/trace.h"

// The machine's short delays, as this recording shows them.
void derive_delays(const Trace *trace, Machine *machine);
// These fill in what each operation has recorded. `zero` is when the replay starts.
void derive_host_times(Trace *trace, const Machine *machine, double zero);
void derive_durations(Trace *trace, const Device *device);

// Of the GPU with the most.
typedef struct {
    double all;
    double unexplained; // all but where the recording lacks the launch or the wait
} KeptDelays;

// Work that started late for no visible reason keeps that delay.
KeptDelays keep_delays(Trace *trace, const Machine *machine);

// Takes out what the tracer added. Gives how many times `costs` that was on the host.
double remove_tracing(Trace *trace, Machine *machine, const TraceCosts *costs);

// The start or end of a piece of work.
typedef struct {
    double time;
    int op;
    bool starts;
} WorkEdge;

// One device's, in order of time. Work of no length is left out. Free the list.
WorkEdge *work_edges(const Trace *trace, int device, int *count);
