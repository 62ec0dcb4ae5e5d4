// A question, such as 'kernel:*gemm*=0.5': what if the lengths of a cause were multiplied, wherever
// a pattern matches?
#pragma once

#include "explain/account/places.h"
#include "explain/lengths/baseline.h"

typedef struct {
    char question[256]; // as it was typed
    Cause cause;
    char pattern[256];
    double factor;
    double saves; // in the window, as predicted; NAN if the pattern matches nothing
    int device;   // the GPU whose window that is
    Error near;   // if it matches nothing, what it might have
} WhatIf;

enum { MOST_WHAT_IFS = 64 };

typedef struct {
    WhatIf at[MOST_WHAT_IFS];
    int count;
} WhatIfs;

// Adds a question.
bool what_if_parse(const char *text, WhatIfs *list, Error *error);
// Fails, with near names, if any matched nothing. Those are taken out.
bool what_ifs_are_answered(WhatIfs *list, Error *error);
// A question that matches nothing is left with no answer.
void answer_what_if(const Baseline *baseline, const Places *places, WhatIf *asked);
