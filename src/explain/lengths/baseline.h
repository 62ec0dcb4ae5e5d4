// A part of a recorded program, ready to be edited and replayed. Only src/explain includes this.
#pragma once

#include "explain/loops/passes.h"
#include "model/simulate.h"
#include "plan/thresholds.h"
#include "recording/costs.h"

typedef struct Account Account;
typedef struct Job Job;
typedef struct Places Places;

// Signs that the GPU did work which is not in the recording.
typedef struct {
    double launches; // the percentage that left no record of their kernels
    double waiting;  // the percentage of the window for which the host waited for no recorded work
} LostWork;

static inline bool has_lost_work(LostWork lost) {
    return lost.launches > MOST_LOST_LAUNCHES || lost.waiting > MOST_UNEXPLAINED_WAITING;
}

// What the recording does not show, and had to be guessed.
typedef enum {
    ASSUMED_GAPS,
    ASSUMED_HAND_OVERS,
    ASSUMED_NO_WAITS,
    ASSUMPTION_KINDS
} AssumptionKind;
extern const char *const assumption_names[];

typedef struct {
    AssumptionKind kind;
    int count;
    double time; // the host's, that another guess would count otherwise; or NAN
} Assumption;

typedef struct {
    Trace trace;     // narrowed to the window, and with the tracer's cost taken out of its plan
    Machine machine; // likewise
    Interval window;
    Passes passes;
    double time;       // its replay
    Legs path;         // of that
    double *pass_ends; // in that, as pass_boundaries() gives them; or NULL
    double traced;     // the replay with that cost left in
    double error;      // how far that is from the recorded time
    double kept;       // the delays that it keeps from the recording
    LostWork lost_work;
    double tracing; // what the tracer added to a launch
    double longest_dispatch;
    Assumption assumed[ASSUMPTION_KINDS];
    const Account *account; // once that has been made
    const Places *places;   // likewise
    // For one of a job's ranks, which is then replayed as if it never waited for another; or NULL.
    const Job *job;
    int first_op; // of that rank, among the places' operations
} Baseline;

// Works out the lengths in the trace. The baseline borrows that, and takes the passes.
Baseline baseline_of(Trace part, Interval window, Passes passes, const Profile *profile,
                     const TraceCosts *costs);
// Sets its time, its path and the ends of its passes.
void replay_baseline(Baseline *baseline);
void baseline_free(Baseline *baseline);

// repeats.c: notes in each launch how it compares with the same one a pass earlier, and in each
// download whether it steers.
void note_repeats(Trace *trace, const Passes *passes);

// notes.c: adds to the recording's note.
void note_gaps(Recording *recording, const Trace *trace);
// Likewise, but for the whole trace, before it is narrowed.
void note_lost_kernels(Recording *recording, const Trace *trace);
// The trace must have its calls' lengths.
LostWork lost_work_in(const Trace *trace, Interval window);
