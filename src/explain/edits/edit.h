// What a fix works with as it edits a recorded plan. It sees the plan and never the recording's
// times, so whatever it saves has to come out of the replay.
#pragma once

#include "explain/edits/changes.h"
#include "model/profile.h"
#include "plan/timeline.h"
#include "recording/record.h"

typedef struct {
    Plan plan;
    const Profile *profile;

    int *next, *previous; // by operation: the same thread's, before any rearranging; or NONE

    Framework framework;
    bool has_page_faults; // so the host reads and writes device memory where no copy shows it
    bool began_late;      // the recording does not show the program's start

    int *blamed; // operations, as the plan had them before the edit
    int count;
    char evidence[400];             // a clause
    const char *advice, *condition; // in place of the form's, where the case calls for others
    bool is_a_guess; // its condition fails so often that it follows every other finding
} Edit;

// The edit takes over the plan.
Edit edit_open(Plan plan, const Profile *profile);
void edit_close(Edit *edit);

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

// A download so small that it is a value to look at, and not data.
bool is_read_back(const Plan *plan, const Op *op);
