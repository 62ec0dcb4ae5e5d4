// A fix is one change to a program, and has one file here. That file says when it applies, how it
// edits a plan, and what to change in CUDA. What it saves is never written down: it is the plan's
// time before the edit, less its time after.
#pragma once

#include "fixes/advice.h"
#include "fixes/doctor.h"
#include "fixes/edit.h"

typedef enum {
    FIX_PIN,
    FIX_ASYNC,
    FIX_OVERLAP_HOST,
    FIX_GRAPH,
    FIX_STREAMS,
    FIX_NONBLOCKING,
    FIX_REUSE,
    FIX_REORDER,
    FIX_CONNECTIONS,
    FIX_EAGER,
    FIX_UNBLOCK,
    FIX_BATCH,
    FIX_PRIORITY,
    FIX_PREFETCH,
    FIX_SHARE,
    FIX_COUNT,
} FixId;

// One way of making a fix in a recorded program.
typedef struct {
    // Edits the plan, blames what it changed, and gives the evidence. It leaves `count` at 0 where
    // it does not apply, and the plan is then thrown away.
    void (*edit)(Edit *edit);
    Limit limit; // the cause that it removes
    Detail detail;
    const char *title, *advice;
    const char *condition; // what must be true that a recording cannot show; or NULL
    // Where a framework has its own words. An empty text says that its users cannot make this fix.
    const char *advice_in[FRAMEWORK_COUNT];
} Form;

enum { MOST_FORMS = 3 };

typedef struct {
    // An experiment's fix is an edit of its keys, which users can type and the GPU can run.
    // It is NULL where no key makes the fix.
    void (*cure)(Doctor *doctor);
    Form forms[MOST_FORMS];

    const char *variable, *value; // for a fix that only sets one
} Fix;

typedef struct {
    const char *name;
    const Fix *fix;
} NamedFix;

extern const NamedFix fixes[];
