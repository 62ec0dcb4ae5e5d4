// A fix is one change to a program. This table has its edits, and what to tell the user of each, by
// framework. What it saves is never written down: it is the plan's time before the edit, less its
// time after.
#pragma once

#include "explain/account/places.h"
#include "explain/fixes/edit.h"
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
    FIX_KEEP,
    FIX_FETCH,
    FIX_UNLOCK,
    FIX_POLL,
    FIX_FREEZE,
    FIX_BUCKET,
    FIX_OVERLAP_COMMUNICATION,
    FIX_COUNT,
} FixId;

// How far a finding can be trusted. Each comes after those above it that win half as much.
typedef enum {
    TRUST_SURE,  // by CUDA's rules, it leaves the results alone whatever the program does
    TRUST_ASKED, // it may alter them, which no recording can rule out
    TRUST_LOSSY, // and the program then sees fewer of its values
    TRUST_GUESS, // nothing even hints that it may
} Trust;

// One way of making a fix in a recorded program.
typedef struct {
    void (*edit)(Edit *edit);
    Limit limit; // the cause that it removes
    Detail detail;
    const char *title, *advice;
    Trust trust; // only where it is less than trust_of() would take it for
    const char *condition,
        *check; // for a question: a clause that must be true, and how to find out
    // Where a framework has its own words. An empty text says that its users cannot make this fix.
    const char *advice_in[FRAMEWORK_COUNT];
} Form;

// A form is sure unless it has a condition, or its edit finds one.
static inline Trust trust_of(const Form *form, const Edit *edit) {
    return form->trust == TRUST_SURE && (form->condition || edit->condition) ? TRUST_ASKED
                                                                             : form->trust;
}

enum { MOST_FORMS = 5 };

typedef struct {
    const char *name;
    Form forms[MOST_FORMS];
    const char *variable, *value; // for a fix that only sets one
    unsigned causes; // a bit for each Cause that it works on, if the report is to say why it is no
                     // finding
} Fix;

extern const Fix fixes[];
