// A fix is one change to a program. This table has its edits, and what to tell the user of each, by
// framework. What it saves is never written down: it is the plan's time before the edit, less its
// time after.
#pragma once

#include "explain/edits/edit.h"
#include "plan/limit.h"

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
    const char *name;
    Form forms[MOST_FORMS];
    const char *variable, *value; // for a fix that only sets one
} Fix;

extern const Fix fixes[];
