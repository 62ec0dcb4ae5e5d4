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

// An edit may look at where each operation came from, but never at the recording's times.
struct Edit {
    Plan plan;
    const Profile *profile;
    const Trace *trace; // each operation's `origin` is its place there
    const Passes *passes;
    const Account *account;
    Selection selection;
    int *next, *previous; // by operation: the same thread's, before any rearranging; or NONE
    bool has_page_faults; // so the host reads and writes device memory where no copy shows it
    Ids callers, covered; // those that is_selected() has met, and those that the recipe is about

    // What the form fills in.
    int *blamed; // origins
    int count;
    bool blames_gaps;      // what it changes is the time before their calls
    bool is_a_guess;       // whatever the form's trust
    bool is_by_place;      // it asks is_selected()
    double once;           // what it costs once, or NAN
    int site;              // the line to change where that makes no call, or NONE
    const char *caller;    // a recipe's `within`, where the stacks of those calls cannot show it
    const char *condition; // in place of the form's; it makes even a sure form a question
    const char *seen;      // a sentence on what the trace saw of the data, for the check; or NULL
    char evidence[640];    // a clause
    char refusal[200];     // why it cannot be made where it would help, as a clause; or empty
};

// edit.c. The edit takes over its plan.
void edit_open(Edit *edit);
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
bool is_titled(const Trace *trace, int scope, const char *title);
// The part of the time before an operation that went to functions, ranges or waits of this title.
double time_titled(const Edit *edit, int op, const char *title);

// The time before an operation that went to PyTorch's DataLoader.
typedef struct {
    double loading, awaiting; // in the main process, and for workers
    double taking;            // a batch that is ready
    int site;
} Loader;

Loader loader_before(const Edit *edit, int op);
// Such as "train.py:41", or else its operator's or its call's name.
Label line_of(const Edit *edit, int op);
Label recorded_line_of(const Trace *trace, int origin);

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
