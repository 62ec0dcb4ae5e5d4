// What a fix works with as it edits a recorded plan. It may look at where each operation came from,
// but never at the recording's times, so whatever it saves has to come out of the replay.
#pragma once

#include "explain/fixes/changes.h"
#include "explain/lengths/host.h"
#include "explain/loops/passes.h"
#include "model/profile.h"
#include "plan/timeline.h"

enum { MOST_LEFT_OUT = 8 };

// Where a fix is to be made.
typedef struct {
    uint64_t left_out[MOST_LEFT_OUT]; // not at these places
    int left_out_count;
    bool spares_unexplained; // host time that nothing explains is taken for the program's own
} Selection;

typedef struct {
    Plan plan;
    const Profile *profile;
    const Trace *trace; // each operation's `origin` is its place there
    const Passes *passes;
    Selection selection;
    int *next, *previous; // by operation: the same thread's, before any rearranging; or NONE
    bool has_page_faults; // so the host reads and writes device memory where no copy shows it

    // What the fix fills in.
    int *blamed;      // origins
    bool blames_gaps; // what it changes is the time before their calls
    int count;
    bool has_blockers;  // waits or copies keep it from being made whole
    bool is_by_place;   // it asks is_selected()
    double once;        // what it costs once, or NAN
    int site;           // the line to change where that makes no call, or NONE
    char evidence[480]; // a clause
    char refusal[400];  // why it cannot be made where it would help, as a clause; or empty
    // These take the place of the form's, where the case calls for others. A condition makes even a
    // sure form a question.
    char advice[640];
    const char *condition;
    const char *seen; // a sentence on what the trace saw of the data, to go with the check; or NULL
} Edit;

// The edit takes over its plan.
void edit_open(Edit *edit);
void edit_close(Edit *edit);

bool is_selected(Edit *edit, int op);
void blame(Edit *edit, int op);
// Takes back the blame for what is too rare.
void require_repeats(Edit *edit);

// The thread's next or previous operation that is more than a passing call; or NONE.
int op_after(const Edit *edit, int op);
int op_before(const Edit *edit, int op);
// The call that follows `op` at once, if it does nothing but wait; or NONE.
int wait_after(const Edit *edit, int op);

// What came before a call that was not recorded is unknown, so it must count as work too.
static inline bool follows_cpu_work(const Op *op) {
    Recorded time = op->recorded;
    return (time.own_work >= LEAST_OWN_WORK_US &&
            time.gap - time.dispatch >= LONGEST_DISPATCH_US) ||
           op->unseen;
}

// Whether every copy that was looked at showed the one, and none its opposite.
static inline bool was_always(const Op *op, Seen seen, Seen opposite) {
    return (op->seen & seen) && !(op->seen & opposite);
}

// A download so small that it is a value to look at, and not data.
bool is_read_back(const Plan *plan, const Op *op);
bool is_titled(const Trace *trace, int scope, const char *title);
// The part of the time before an operation that went to functions, ranges or waits of this title.
double time_titled(const Edit *edit, int op, const char *title);
// Such as "train.py:41", or else its operator's or its call's name.
Label line_of(const Edit *edit, int op);
