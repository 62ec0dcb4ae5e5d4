// A fix is one kind of change to a program, and has one file here. Each of its forms edits a
// recorded plan. What that saves is never written down: it is the plan's time before the edit, less
// its time after. What the user is told to do comes from the form's recipes.
#pragma once

#include "explain/account/account.h"
#include "explain/fixes/recipes.h"
#include "explain/lengths/host.h"
#include "explain/loops/passes.h"
#include "plan/changes.h"
#include "plan/limit.h"
#include "plan/thresholds.h"

typedef struct Edit Edit;

typedef enum {
    TRUST_SURE,  // by CUDA's rules, it leaves the results alone whatever the program does
    TRUST_ASKED, // it may alter them, which no recording can rule out
    TRUST_LOSSY, // and the program then sees fewer of its values
    TRUST_GUESS, // nothing even hints that it may be made
} Trust;

// One way of making a fix.
typedef struct {
    const char *name; // by which its recipes know it
    // It blames what it changes, and gives the evidence. Where it blames nothing, it does not
    // apply.
    void (*change)(Edit *edit);
    // The call itself must change, so the form selects only those that one recipe is about.
    bool is_at_the_call;
    Limit limit; // the cause that it removes
    Detail detail;
    Trust trust;
    const char *title;
    const char *condition, *check; // for a question: what must be true, and how to find out
} Form;

enum { MOST_FORMS = 6 };

typedef struct {
    const char *name;
    unsigned causes;     // a bit for each Cause in the account that the report says it was tried on
    const char *attempt; // the subject of a sentence that says why it is not advised
    const char *variable, *value; // for a fix that only sets one
    Form forms[MOST_FORMS];       // where two would change the same call, the first does
} Fix;

// In the order in which they are made on one plan. A NULL ends them.
extern const Fix *const fixes[];

enum { MOST_LEFT_OUT = 8 };

// Where a form is to be made.
typedef struct {
    const Recipe *recipe;             // at the calls that this is about; or NULL for any
    uint64_t left_out[MOST_LEFT_OUT]; // but not at these places
    int left_out_count;
    // For the low end of a range: host time that nothing explains is the program's own, a library's
    // waits stay, a library holds the GIL, and a loader is slow to pin.
    bool assumes_least;
} Selection;

// What the host does at one of the account's places between calls. These are bits, since a sleep
// within a DataLoader is also loading.
typedef unsigned HostKinds;
enum {
    HOST_WORKING = 1 << 0, // or blocked on something that is part of the work, such as a file
    HOST_ASLEEP = 1 << 1,
    HOST_LOCKED_OUT = 1 << 2,
    HOST_AWAITING_GIL = 1 << 3,
    HOST_COLLECTING = 1 << 4,     // Python's garbage
    HOST_LOADING = 1 << 5,        // in a DataLoader that has no workers
    HOST_AWAITING_BATCH = 1 << 6, // from a DataLoader's workers
    HOST_TAKING_BATCH = 1 << 7,   // one that is ready
};

// An edit may look at where each operation came from, but never at the recording's times.
struct Edit {
    Plan plan;
    const Profile *profile;
    const Trace *trace; // each operation's `origin` is its place there
    const Passes *passes;
    const Account *account;
    const Places *places;          // the account's
    const OpPlaces *places_of_ops; // by origin
    HostKinds *host_kinds;         // by place, once it is known
    Selection selection;
    int *next, *previous; // by operation: the same thread's, before any rearranging; or NONE
    bool has_page_faults; // so the host reads and writes device memory where no copy shows it
    Ids callers, covered; // those that is_selected() has met, and those that the recipe is about

    // What the form fills in.
    int *blamed; // origins
    int count;
    bool blames_gaps;      // what it changes is the host's time before their calls
    double *taken;         // by place: how much of that it took out there
    bool is_a_guess;       // whatever the form's trust
    bool is_by_place;      // it asks is_selected()
    double once;           // what it costs once, or NAN
    const char *caller;    // a recipe's `within`, where the stacks of those calls cannot show it
    const char *condition; // in place of the form's; it makes even a sure form a question
    const char *seen;      // a sentence on what the trace saw of the data, for the check; or NULL
    char evidence[640];    // a clause
    char refusal[200];     // why it cannot be made where it would help, as a clause; or empty
};

// edit.c. The edit takes over the plan, which is the baseline's or was made from that.
Edit edit_open(const Baseline *baseline, Plan plan);
void edit_close(Edit *edit);

bool is_selected(Edit *edit, int op);
void blame(Edit *edit, int op);
// Takes back the blame for what is too rare.
void require_repeats(Edit *edit);
// So many in the edit's plan, which may be an excerpt, come to this many in each pass.
double each_pass(const Edit *edit, double count);

bool is_same_line(const Edit *edit, int a, int b);
// A call that does nothing to any work, such as a library's question about the device.
bool only_passes(const Op *op);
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

enum { SEVERAL = -2 };

// Start from NONE, and this gives the only stream or thread that was seen, or SEVERAL.
static inline int one_or_several(int so_far, int seen) {
    return so_far == NONE || so_far == seen ? seen : SEVERAL;
}

// It leaves at least half of the SMs idle.
bool is_narrow_kernel(const Edit *edit, const Op *op);
// Such as "train.py:41", or else its operator's or its call's name.
Label line_of(const Edit *edit, int op);
Label recorded_line_of(const Trace *trace, int origin);

// host_time.c: the time before an operation that is at one of the account's places.
typedef struct {
    const Place *place;
    double time;

    const Edit *edit;
    int op, next, end;
    HostKinds kinds;
} HostPart;

// for (HostPart part = host_parts(edit, op, kinds); next_host_part(&part);)
HostPart host_parts(const Edit *edit, int op, HostKinds kinds);
bool next_host_part(HostPart *part);
double host_time(const Edit *edit, int op, HostKinds kinds);
// These take the time out of the plan and give it. The finding is then at the place that lost most.
double take_host_part(Edit *edit, HostPart part);
double take_host_time(Edit *edit, int op, HostKinds kinds);

// callers.c: who makes a call decides what its user can do about it.
// The user's own line does, and no function of a library's or of the framework's beneath it.
bool is_made_directly(const Trace *trace, int op);
// Whether a recipe whose form is at the call is about this one.
bool recipe_covers(const Recipe *recipe, const Trace *trace, int op);
// Whether a library makes it that has a recipe for doing without it.
bool is_a_known_wait(const Trace *trace, int op);
// Whether it is for the trace's framework, and for no library that the trace shows nothing of.
bool recipe_suits(const Recipe *recipe, const Trace *trace);
// The one for what an edit has blamed, or NULL.
const Recipe *recipe_for(const Form *form, const Edit *edit);
